// The buttons for a Ticket.

import type { PanelAction, TicketRow } from '../api'
import { ActionButton, ConfirmedButton } from '../parts/Buttons'
import { LandWarning } from '../review/LandWarning'
import { readTicket } from '../state/client'
import { useScene } from '../state/scene'
import type { Strings } from '../strings/zh'
import { waiting } from './waiting'

/** What still holds a Ticket after an action, in a sentence. */
export async function stillWaits(t: Strings, id: string) {
  const { value } = await readTicket(id)
  return value?.ticket.heldBy.length ? t.stillWaits(waiting(t, value.generatedAt, value.ticket).join(' · ')) : undefined
}

/** `resume` does what the Ticket's holds call for, and its button says which that is. */
function resumeLabel(t: Strings, { heldBy, needs }: TicketRow) {
  if (heldBy.includes('budget')) return t.resuming.budget
  if (heldBy.includes('review')) return t.resuming.review
  if (heldBy.includes('red_base')) return t.resuming.redBase
  if (needs === 'dependency') return t.resuming.dependency
  return heldBy.includes('paused') || heldBy.includes('stale') ? undefined : t.tickets.startNow
}

export function Actions({ ticket, only }: { ticket: TicketRow; only: PanelAction[] }) {
  const { id, title, possible, commitToAccept } = ticket
  const { t } = useScene()
  // The click counts only for the commit that the page shows.
  const commit = (action: PanelAction) => (action === 'accept' && commitToAccept) || undefined
  const label = (action: PanelAction) => {
    if (commit(action)) return t.tickets.acceptAndPush
    if (action === 'restore') return t.inbox.putBack
    return action === 'resume' ? resumeLabel(t, ticket) : undefined
  }
  return only
    .filter(action => possible.includes(action))
    .map(action =>
      action === 'cancel' || action === 'skip' ? (
        <ConfirmedButton key={action} action={action} id={id} about={title} />
      ) : action === 'land' ? (
        <LandWarning key={action} ticket={id}>
          <ActionButton action={action} id={id} about={title} />
        </LandWarning>
      ) : (
        <ActionButton
          key={action}
          action={action}
          id={id}
          about={title}
          label={label(action)}
          text={commit(action)}
          sequel={action === 'resume' ? () => stillWaits(t, id) : undefined}
        />
      ),
    )
}
