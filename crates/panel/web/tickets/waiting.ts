import type { Hold, TicketRow } from '../api'
import { ahead, clock } from '../strings/format'
import type { Strings } from '../strings/zh'

/** What the server says that a Ticket waits for, in words. */
export function waiting(t: Strings, now: number, { state, heldBy, waitsFor, resumesAt }: TicketRow): string[] {
  if (waitsFor) return [t.stage[waitsFor]]
  if (state === 'queued') return [t.freeSlot]
  // With both of these holds, the row does not say whose timer `resumesAt` is.
  const time = heldBy.includes('answer') && heldBy.includes('not_before') ? null : resumesAt
  const inWords = (hold: Hold) => {
    if (hold === 'not_before' && time !== null) return t.tickets.startsAt(clock(t, time))
    if (hold === 'answer' && time !== null) return t.tickets.resumes(ahead(t, now, time))
    return t.hold[hold]
  }
  return heldBy.map(inWords)
}
