// What can be done with a Ticket from its row. What must be read first is behind the link to its page.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { PanelAction, TicketRow } from '../api'
import { ReopenForm } from '../review/ReopenForm'
import { linkTo } from '../state/route'
import { useScene } from '../state/scene'
import { Actions } from './Actions'

const GOING_ON: PanelAction[] = ['land', 'accept', 'resume', 'reopen']
const SETTING_ASIDE: PanelAction[] = ['restore', 'discard', 'dismiss', 'skip', 'pause', 'cancel']

export function RowActions({ ticket }: { ticket: TicketRow }) {
  const { t, canAct } = useScene()
  const [hasHint, setHasHint] = useState(false)
  const { id, needs, landing, possible, commitToAccept } = ticket
  const canReopen = canAct && possible.includes('reopen')
  const hasButtons = canAct && [...GOING_ON, ...SETTING_ASIDE].some(action => possible.includes(action))
  // A change to CI runs with the remote's secrets, so it is accepted only beside its diff.
  const goingOn = GOING_ON.filter(action => action !== 'accept' || !commitToAccept)
  if (!needs && !hasButtons) return null
  return (
    <>
      <div className="cg-actions">
        {needs && (
          <a className="cg-open" href={linkTo(id)} tabIndex={-1}>
            {needs === 'blocked' ? t.page.readAndAnswer : landing ? t.page.review : t.page.open} →
          </a>
        )}
        {canAct && <Actions ticket={ticket} only={goingOn} />}
        {canReopen && (
          <Button variant="outline" size="sm" aria-expanded={hasHint} onClick={() => setHasHint(!hasHint)}>
            {t.retry.open}
          </Button>
        )}
        {canAct && <Actions ticket={ticket} only={SETTING_ASIDE} />}
      </div>
      {canReopen && hasHint && <ReopenForm ticket={ticket} close={() => setHasHint(false)} />}
    </>
  )
}
