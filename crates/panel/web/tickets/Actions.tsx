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

export function Actions({
  ticket: { id, title, possible, heldBy, commitToAccept },
  only,
}: {
  ticket: TicketRow
  only: PanelAction[]
}) {
  const { t } = useScene()
  // The click counts only for the commit that the page shows.
  const commit = (action: PanelAction) => (action === 'accept' && commitToAccept) || undefined
  const label = (action: PanelAction) => {
    if (commit(action)) return t.tickets.acceptAndPush
    return action === 'resume' && heldBy.join() === 'not_before' ? t.tickets.startNow : undefined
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
