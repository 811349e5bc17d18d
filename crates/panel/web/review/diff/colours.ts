// Syntax colours, and marks on the words that changed within a line.

import { type HunkData, markEdits, tokenize } from 'react-diff-view'
import bash from 'refractor/bash'
import c from 'refractor/c'
import { refractor } from 'refractor/core'
import cpp from 'refractor/cpp'
import csharp from 'refractor/csharp'
import css from 'refractor/css'
import go from 'refractor/go'
import ini from 'refractor/ini'
import java from 'refractor/java'
import javascript from 'refractor/javascript'
import json from 'refractor/json'
import jsx from 'refractor/jsx'
import kotlin from 'refractor/kotlin'
import markdown from 'refractor/markdown'
import markup from 'refractor/markup'
import php from 'refractor/php'
import python from 'refractor/python'
import ruby from 'refractor/ruby'
import rust from 'refractor/rust'
import sql from 'refractor/sql'
import swift from 'refractor/swift'
import toml from 'refractor/toml'
import tsx from 'refractor/tsx'
import typescript from 'refractor/typescript'
import yaml from 'refractor/yaml'

const SYNTAXES = [
  bash,
  c,
  cpp,
  csharp,
  css,
  go,
  ini,
  java,
  javascript,
  json,
  jsx,
  kotlin,
  markdown,
  markup,
  php,
  python,
  ruby,
  rust,
  sql,
  swift,
  toml,
  tsx,
  typescript,
  yaml,
]
/** The endings that are neither the name of a syntax nor one of its aliases. */
const ENDINGS = new Map(
  Object.entries({
    rs: 'rust',
    h: 'c',
    cc: 'cpp',
    hpp: 'cpp',
    mjs: 'js',
    cjs: 'js',
    mts: 'ts',
    vue: 'html',
    zsh: 'bash',
    scss: 'css',
  }),
)
/** The library's work grows with a line's length, and with its number. */
const [LONGEST_LINE, LAST_LINE] = [1000, 100_000]

/** The library expects the children that older versions of refractor returned. */
const highlighter = {
  highlight: (text: string, language: string) => refractor.highlight(text, language).children,
} as unknown as typeof refractor

export function colour(path: string, hunk: HunkData) {
  if (hunk.newStart + hunk.newLines > LAST_LINE || hunk.changes.some(({ content }) => content.length > LONGEST_LINE))
    return undefined
  if (!refractor.registered('rust')) SYNTAXES.forEach(syntax => refractor.register(syntax))
  const ending = path.slice(path.lastIndexOf('.') + 1).toLowerCase()
  const [language, enhancers] = [
    ENDINGS.get(ending) ?? ending,
    hunk.changes.length < 40 ? [markEdits([hunk], { type: 'line' })] : [],
  ]
  return tokenize(
    [hunk],
    refractor.registered(language) ? { highlight: true, refractor: highlighter, language, enhancers } : { enhancers },
  )
}
