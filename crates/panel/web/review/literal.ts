// Keeps Markdown from eating the characters of names and patterns, such as `__init__.py`, a glob or a Windows path.

import type { Options } from 'react-markdown'

type Place = { offset?: number }
type Node = { type: string; value?: string; children?: Node[]; position?: { start: Place; end: Place } }
type Plugin = NonNullable<Options['remarkPlugins']>[number]

/** Each of these drops characters, or a whole line. */
const DROPPING = ['characterEscape', 'characterReference', 'definition', 'hardBreakEscape']
const MARK_LENGTHS: Record<string, number | undefined> = { emphasis: 1, strong: 2 }

/** Whether two stars stand around words, and not inside a name. Any other emphasis could be a name or a glob. */
function isBold(source: string, start: number, end: number) {
  const joinsName = /[\w/\\]/.test(source.charAt(start - 1)) || /^\.?[\w/\\]/.test(source.slice(end, end + 2))
  return !joinsName && /^\*\*(?![*/])/.test(source.slice(start, end)) && source.charAt(end - 3) !== '/'
}

/** The node, or else its marks as text around its children. */
function withMarks(node: Node, source: string): Node[] {
  node.children &&= node.children.flatMap(child => withMarks(child, source))
  const length = MARK_LENGTHS[node.type]
  const [start, end] = [node.position?.start.offset, node.position?.end.offset]
  if (!length || start === undefined || end === undefined) return [node]
  if (node.type === 'strong' && isBold(source, start, end)) return [node]
  const mark = () => ({ type: 'text', value: source.slice(start, start + length) })
  return [mark(), ...(node.children ?? []), mark()]
}

function keepCharacters(this: { data(): { micromarkExtensions?: object[] } }) {
  const data = this.data()
  data.micromarkExtensions = [...(data.micromarkExtensions ?? []), { disable: { null: DROPPING } }]
  return (tree: Node, file: object) => void withMarks(tree, String(file))
}

export const literal = keepCharacters as Plugin
