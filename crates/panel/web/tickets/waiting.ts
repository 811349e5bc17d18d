import type { Hold, TicketRow } from '../api'
import { ahead, clock } from '../strings/format'
import type { Strings } from '../strings/zh'

/** Why an open Ticket's worker is not simply working. */
export function waiting(t: Strings, now: number, { status, holds, waitsFor, resumesAt }: TicketRow): string[] {
  const held = holds.filter(hold => hold !== 'publish' || !(waitsFor || holds.includes('ci_change')))
  const reason = (hold: Hold) => {
    if (hold === 'not_before' && resumesAt !== null) return t.tickets.startsAt(clock(t, resumesAt))
    return hold === 'answer' && resumesAt !== null ? t.tickets.resumes(ahead(t, now, resumesAt)) : t.hold[hold]
  }
  const reasons = held.map(reason)
  // With that hold, the check may not have begun.
  if (waitsFor && !holds.includes('check')) reasons.unshift(t.stage[waitsFor])
  return reasons.length === 0 && status === 'queued' ? [t.freeSlot] : reasons
}
