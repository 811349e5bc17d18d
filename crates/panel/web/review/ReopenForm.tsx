// Reopening a Ticket with a hint, or with another model.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type FormEvent, useState } from 'react'
import type { TicketRow } from '../api'
import { useScene } from '../state/scene'
import { ModelField } from './ModelField'

export function ReopenForm({ ticket: { id, title }, close }: { ticket: TicketRow; close(): void }) {
  const { t, act, isBusy } = useScene()
  const [hint, setHint] = useState('')
  const [model, setModel] = useState('')
  const send = async (event: FormEvent) => {
    event.preventDefault()
    const changes = { text: hint.trim() || undefined, model: model.trim() || undefined }
    if (await act({ action: 'reopen', id, ...changes }, { about: title })) close()
  }
  return (
    <form className="cg-part cg-form" onSubmit={send} onKeyDown={event => event.key === 'Escape' && close()}>
      <label>
        {t.retry.hint}
        <textarea rows={2} autoFocus value={hint} onChange={({ target }) => setHint(target.value)} />
      </label>
      <ModelField value={model} change={setModel} />
      <div className="cg-actions">
        <Button type="submit" variant="primary" size="sm" aria-disabled={isBusy}>
          {t.retry.confirm}
        </Button>
      </div>
    </form>
  )
}
