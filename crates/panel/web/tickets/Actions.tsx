// The buttons for a Ticket. Cancelling cannot be undone, so it asks first.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { PanelAction, TicketRow } from '../api'
import { ActionButton } from '../parts/Buttons'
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
  const { t, act, canAct, isBusy } = useScene()
  const [isAsking, setAsking] = useState(false)
  const cancel = async () =>
    canAct && !isAsking
      ? setAsking(true)
      : setAsking(!(await act({ action: 'cancel', id }, { about: title })) && canAct)
  // The click counts only for the commit that the page shows.
  const commit = (action: PanelAction) => (action === 'accept' && commitToAccept) || undefined
  const label = (action: PanelAction) => {
    if (commit(action)) return t.tickets.acceptAndPush
    return action === 'resume' && heldBy.join() === 'not_before' ? t.tickets.startNow : undefined
  }
  return only
    .filter(action => possible.includes(action))
    .map(action =>
      action === 'cancel' ? (
        <Button
          key={action}
          variant="outline"
          size="sm"
          aria-disabled={isBusy}
          onClick={event => event.detail < 2 && cancel()}
          onBlur={() => setAsking(false)}
        >
          {isAsking ? t.confirmCancel : t.action.cancel}
        </Button>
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
