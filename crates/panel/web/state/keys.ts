// The key of each action. An action keeps its key until it is known to be done, also over a reload, so that the
// engine recognises a repeat.

import { recall, remember } from './stored'

/** `subject` is what is acted on, and `content` all that the request says. */
export type Intent = { subject: string; content: unknown }
type Unsettled = { content: string; key: string; at: number }

/**
 * The same action after this long is a new one, such as a second pause. A new Ticket keeps its key for as long as its
 * draft is kept.
 */
const RETRY_MS = 10 * 60_000

/** For a browser whose storage is switched off. */
const inMemory = new Map<string, Unsettled>()

const isUnsettled = (value: unknown): value is Unsettled => typeof (value as Unsettled | null)?.key === 'string'

/** `crypto.randomUUID` is missing on a page that is served over plain HTTP. */
const freshKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-')

export function keyFor({ subject, content }: Intent) {
  const last = recall(`key:${subject}`, isUnsettled) ?? inMemory.get(subject)
  const written = JSON.stringify(content)
  const isRetry = last?.content === written && (subject === 'new' || Date.now() - last.at < RETRY_MS)
  const unsettled = { content: written, key: isRetry ? last.key : freshKey(), at: Date.now() }
  inMemory.set(subject, unsettled)
  remember(`key:${subject}`, unsettled)
  return unsettled.key
}

export function settle({ subject }: Intent) {
  inMemory.delete(subject)
  remember(`key:${subject}`, undefined)
}
