// The page words the engine's sentences by their format strings, so each must still be in the source.

import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const crates = fileURLToPath(new URL('../../crates/', import.meta.url))
const stdin = {
  contents: "export * from './sentences'; export * from './zh-sentences'",
  resolveDir: `${crates}panel/web/strings`,
}
const [bundle] = (await build({ stdin, bundle: true, format: 'esm', write: false })).outputFiles
const { word, zhSentences } = await import(
  `data:text/javascript;base64,${Buffer.from(bundle.contents).toString('base64')}`
)

test('every format is one that the engine has', () => {
  const files = readdirSync(crates, { recursive: true }).filter(name => /(src.*\.rs|shim.*\.js)$/.test(name))
  const source = files.map(name => readFileSync(crates + name, 'utf8')).join('\n')
  const plain = source
    .replaceAll(/\\\n\s*|\\n/g, '')
    .replaceAll('\\"', '"')
    .replaceAll(/\$?\{[\w.:?#]*\}/g, '{}')
    .replaceAll(/(\{\})+/g, '{}')
  assert.deepEqual(
    zhSentences.map(([format]) => format).filter(format => !plain.includes(format)),
    [],
  )
})

test('no format takes the sentences of a later one', () => {
  for (const [format, words] of zhSentences) {
    let number = 0
    const text = format.replaceAll('{}', () => `V${number++}`)
    assert.equal(word({ sentences: zhSentences }, text), words.replaceAll(/\{(\d)\}/g, 'V$1'))
  }
})

test('values are worded too, and the words of others are kept', () => {
  const inChinese = text => word({ sentences: zhSentences }, text)
  assert.equal(
    inChinese('the model call failed: 503 {0} busy (tried 3 times)'),
    '模型调用失败：503 {0} busy（已尝试 3 次）',
  )
  assert.equal(
    inChinese("done was refused 3 times; last, the project's check exited with 1, and printed nothing"),
    '“完成”被退回 3 次；最近一次：项目的检查以状态 1 退出，且没有任何输出',
  )
  const mistakes =
    'line 3 of a.yml: config key concurrency must be a number of at least 1; line 4 of a.yml: this row must not be indented'
  const refusal = `the engine cannot start: ${mistakes}. Correct the row \`concierge\` in the profile's cordis.patch.yml`
  assert.match(
    inChinese(refusal),
    /a.yml 第 3 行：配置项 concurrency 必须是不小于 1 的数；a.yml 第 4 行：这一项不能缩进$/,
  )
  assert.equal(inChinese('fatal: no such remote'), 'fatal: no such remote')
})
