// Taking a landed result back, and the links between a Ticket and its revert.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type FormEvent, useId, useState } from 'react'
import type { TicketAnswer, TicketRow } from '../api'
import { TicketLink } from '../parts/Links'
import { Notice } from '../parts/Notice'
import { useScene } from '../state/scene'
import { Results } from './WholeResult'

export function RevertForm({ page: { ticket, wholeResult }, close }: { page: TicketAnswer; close(): void }) {
  const { t, act, isBusy } = useScene()
  const boxId = useId()
  const [reason, setReason] = useState('')
  const send = async (event: FormEvent) => {
    event.preventDefault()
    if (await act({ action: 'revert', id: ticket.id, text: reason }, { about: ticket.title })) close()
  }
  return (
    <form className="cg-part cg-form" onSubmit={send} onKeyDown={event => event.key === 'Escape' && close()}>
      <h2>
        <label htmlFor={boxId}>{t.revert.reason}</label>
      </h2>
      <textarea id={boxId} rows={2} autoFocus value={reason} onChange={({ target }) => setReason(target.value)} />
      <Results tone="warning" title={t.revert.builtOnIt} results={wholeResult?.builtOnIt} />
      <div className="cg-actions">
        <Button type="submit" variant="primary" size="sm" aria-disabled={isBusy}>
          {t.revert.confirm}
        </Button>
        <span className="cg-quiet">{t.revert.hint}</span>
      </div>
    </form>
  )
}

export function RevertLinks({ ticket: { reverts, landing } }: { ticket: TicketRow }) {
  const { t } = useScene()
  return (
    <>
      {reverts && <Notice tone="plain" title={t.revert.ofOther} aside={<TicketLink id={reverts} />} />}
      {landing?.revert && <Notice tone="plain" title={t.revert.ofThis} aside={<TicketLink id={landing.revert} />} />}
    </>
  )
}
