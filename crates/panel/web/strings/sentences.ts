// The engine stores its sentences in English, as tools, notices and older rows have them. A sentence's format string
// is its code: the page finds the one that fits, takes the values out, and words it anew.

import type { Strings } from './zh'

/** Values can be sentences themselves, and a worker's text could nest them without end. */
const DEPTH = 5
/** Several mistakes in the config come as one text. */
const BETWEEN_MISTAKES = /; (?=config key |line \d+ of )/

/** The values, if the text is made from that format. */
function valuesIn(text: string, format: string) {
  const [first = '', ...rest] = format.split('{}')
  if (!text.startsWith(first)) return undefined
  const values = []
  let at = first.length
  for (const [index, part] of rest.entries()) {
    const end = index < rest.length - 1 ? text.indexOf(part, at) : text.endsWith(part) ? text.length - part.length : -1
    if (end < at) return undefined
    values.push(text.slice(at, end))
    at = end + part.length
  }
  // Such a format begins with a name. It would otherwise fit many a sentence of other people's.
  if (/^\{\} (failed|must)/.test(format) && values[0]?.includes(' ')) return undefined
  return at === text.length ? values : undefined
}

/** What fits no format, such as the words of git or of a provider, stays as it is. */
export function word(t: Pick<Strings, 'sentences'>, text: string, depth = DEPTH): string {
  if (depth === 0) return text
  if (depth < DEPTH && BETWEEN_MISTAKES.test(text))
    return text
      .split(BETWEEN_MISTAKES)
      .map(each => word(t, each, depth))
      .join('；')
  for (const [format, words] of t.sentences) {
    const values = valuesIn(text, format)
    if (values)
      return words.replaceAll(/\{(\d)\}/g, (_, index: string) => word(t, values[Number(index)] ?? '', depth - 1))
  }
  return text
}
