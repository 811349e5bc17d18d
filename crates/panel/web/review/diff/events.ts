// What has happened to a file, as the header of its section in a diff records it.

export type FileEvent =
  | 'added'
  | 'addedEmpty'
  | 'deleted'
  | 'changed'
  | 'emptied'
  | 'renamed'
  | 'executable'
  | 'notExecutable'
  | 'link'
  | 'submodule'
  | 'becameFile'
  | 'becameLink'
  | 'becameSubmodule'

const EXECUTABLE = '100755'
const KINDS: Record<string, FileEvent | undefined> = { 120000: 'link', 160000: 'submodule' }
const NEW_KINDS: Record<string, FileEvent | undefined> = { 120000: 'becameLink', 160000: 'becameSubmodule' }
/** How the id of an empty file begins, with SHA-1 and with SHA-256. */
const NO_CONTENT = /^(e69de29|473a0f4)/

/** `isReplacement` marks the second section of a file that has become another kind of thing. */
export function eventsOf(section: string, isReplacement = false): FileEvent[] {
  const [header = ''] = section.split('\n@@', 1)
  const field = (name: string) => new RegExp(`^${name} (.*)$`, 'm').exec(header)?.[1]
  const [created, deleted, newMode] = ['new file mode', 'deleted file mode', 'new mode'].map(field)
  if (isReplacement) return [NEW_KINDS[created ?? ''] ?? 'becameFile']

  const [, content, sameMode] = field('index')?.split(/\.\.| /) ?? []
  const isEmpty = NO_CONTENT.test(content ?? '')
  const events: (FileEvent | undefined)[] = []
  if (field('rename from')) events.push('renamed')
  if (created) events.push(isEmpty ? 'addedEmpty' : 'added')
  else if (deleted) events.push('deleted')
  else if (content) events.push(isEmpty ? 'emptied' : 'changed')
  if ((created ?? newMode) === EXECUTABLE) events.push('executable')
  else if (newMode) events.push('notExecutable')
  events.push(KINDS[created ?? deleted ?? sameMode ?? ''])
  return events.filter(event => event !== undefined)
}
