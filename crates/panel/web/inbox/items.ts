// What waits for the operator, in the order of the list. A Ticket's name there is its id.

import type { Answer, AttentionItem, Note } from '../api'

/** A preset conflict has a notice of its own, which shows even with no answer. */
export const alertsOf = ({ attention, preset }: Answer) =>
  attention.filter(({ kind, detail }) => kind !== 'ticket' && detail !== preset.conflict)

export const nameOfNote = ({ number }: Note) => `note:${number}`

export const nameOfAlert = ({ key }: AttentionItem) => `alert:${key}`

export const namesOf = (answer: Answer) => [
  ...answer.inbox.waiting.map(({ id }) => id),
  ...answer.workload.notes.suggestions.map(nameOfNote),
  ...alertsOf(answer).map(nameOfAlert),
]

/** The item that now stands where `left` stood in `before`, or else the first. */
export const successor = (before: string[], left: string, now: string[]): string | undefined =>
  before.slice(before.indexOf(left) + 1).find(name => now.includes(name)) ?? now[0]
