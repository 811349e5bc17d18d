import type { TicketRow } from '../api'
import { ahead } from '../strings/format'
import type { Strings } from '../strings/zh'

/** Why an open Ticket's worker is not simply working. */
export function waiting(t: Strings, now: number, { status, holds, waitsFor, resumesAt }: TicketRow): string[] {
  const held = holds.filter(hold => hold !== 'publish' || !waitsFor)
  const reasons = held.map(hold => (hold === 'answer' && resumesAt !== null ? t.tickets.resumes(ahead(t, now, resumesAt)) : t.hold[hold]))
  // With that hold, the check may not have begun.
  if (waitsFor && !holds.includes('check')) reasons.unshift(t.stage[waitsFor])
  return reasons.length === 0 && status === 'queued' ? [t.freeSlot] : reasons
}
