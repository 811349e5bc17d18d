// What a Router's chat shows by itself. It is read from the Session's log, so it costs the model nothing, appears once for
// each notice or call, and is still there after a restart.

import { zhChat } from '../strings/zh-chat'

export type NewsKind = keyof typeof zhChat.headings

export type News = {
  kind: NewsKind
  ticket: string
  title?: string
  /** A worker's words. */
  quote?: string
  /** Whether the Ticket's page has more of those words. */
  isCut: boolean
  /** Why the engine failed the Ticket, in English. */
  error?: string
  /** Whether the engine has something of its own to say about the result: its proof, or why it does not land. */
  hasFindings: boolean
}

/** A notice, its one line in a large batch, or the engine's news of a tool call. */
type Entry = {
  kind?: string
  state?: string
  ticket_id?: string | null
  title?: string
  summary?: string
  error?: string
  read?: string
  retry_after_s?: number
  ticket_status?: string
  proof?: string
  landing?: string
  preview?: string
}
type Message = Entry & { earlier?: Entry[]; notices?: Entry[] }

/** How the id of a message to a Router begins. A worker's messages, which can hold an outsider's text, have other ids. */
const NOTICE_ID = 'concierge:notice:'

/** The source of a notice that starts no turn. The log has it only as an entry into the inbox. */
const POSTED = 'concierge-posted'

/** The kinds whose summary is a worker's. That of any other is an English sentence for the model. */
const QUOTING = new Set([
  'done',
  'answered',
  'blocked',
  'retrying',
  'failed',
  'plan',
  'review_hold',
  'red_base',
  'ci_change',
  'not_posted',
])

const isShown = (kind: string | undefined): kind is NewsKind => Object.hasOwn(zhChat.headings, kind ?? '')

function kindOf({ kind, state, ticket_status, retry_after_s, preview }: Entry) {
  if (kind === 'preview') return `preview_${preview}`
  if (kind !== undefined && kind !== 'worker_report') return kind
  if (state === 'blocked' && retry_after_s) return 'retrying'
  // A planner says `done` to leave its plan as it is, and its goal stays open.
  return state === 'done' && ticket_status === 'queued' ? 'answered' : state
}

function fromEntry(entry: Entry): News[] {
  const isOneLine = entry.kind === undefined
  const kind = kindOf(entry)
  if (!entry.ticket_id || !isShown(kind)) return []
  const quote = QUOTING.has(kind) ? entry.summary : undefined
  return [
    {
      kind,
      ticket: entry.ticket_id,
      title: entry.title,
      quote,
      isCut: Boolean(quote) && (isOneLine || Boolean(entry.read)),
      error: entry.error,
      hasFindings: kind === 'done' && (isOneLine || Boolean(entry.proof ?? entry.landing)),
    },
  ]
}

function fromMessage(text: string): News[] {
  try {
    const message: Message = JSON.parse(text)
    return [...(message.earlier ?? []), ...(message.notices ?? [message])].flatMap(fromEntry)
  } catch {
    // An error here would break the whole chat.
    return []
  }
}

export function newsIn({ type, surfaceOp, data }: Harness.Event): News[] {
  if (type === 'agent/inbox/spliced') {
    const posts = data.inserted?.filter(({ source }) => source.kind === POSTED) ?? []
    return posts.flatMap(({ content }) => fromMessage(content[0]?.text ?? ''))
  }
  // Compaction logs replacements for earlier events, and the chat keeps showing the originals.
  if (surfaceOp !== 'append') return []
  if (type === 'tool/result' && data.meta?.conciergeNews) return fromEntry(data.meta.conciergeNews)
  if (type === 'user/message' && data.id?.startsWith(NOTICE_ID)) return fromMessage(data.content?.[0]?.text ?? '')
  return []
}
