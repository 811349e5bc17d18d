// The message to the worker: an answer, a follow-up, or the changes that are wanted. The comments on lines go with it.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type FormEvent, type RefObject, useId, useState } from 'react'
import type { TicketRow } from '../api'
import { readTicket } from '../state/client'
import { compose, type Draft, type Edit, EMPTY, lineComments, written } from '../state/draft'
import { linkTo } from '../state/route'
import { useScene } from '../state/scene'
import { stillWaits } from '../tickets/Actions'
import { Comments } from './Comments'
import { ModelField } from './ModelField'

type Props = {
  ticket: TicketRow
  action: 'answer' | 'revise'
  draft: Draft
  edit: Edit
  /** The last commit of the work. */
  commit?: string
  box: RefObject<HTMLTextAreaElement>
}

export function FollowUp({ ticket: { id, title, heldBy }, action, draft, edit, commit, box }: Props) {
  const { t, act, canAct, isBusy } = useScene()
  const [boxId, text, comments] = [useId(), compose(draft, commit), written(draft)]
  const [model, setModel] = useState('')
  const isToPlanner = heldBy.includes('plan') || heldBy.includes('steps')
  const label = heldBy.includes('answer') ? t.page.yourAnswer : isToPlanner ? t.goal.toPlanner : t.answer.label
  const send = async (event: FormEvent) => {
    event.preventDefault()
    const ofRevision = { comments: lineComments(draft), model: model.trim() || undefined }
    const message = { action, id, text, ...(action === 'revise' && ofRevision) }
    // The draft stays if it could not be sent.
    if (!text || !(await act(message, { about: title, sequel: () => stillWaits(t, id) }))) return
    edit(() => EMPTY)
    const successor = action === 'revise' && (await readTicket(id)).value?.continuedAs
    // On the way through the list, the next item is open by now.
    if (successor && location.hash === linkTo(id)) location.hash = linkTo(successor)
  }
  return (
    <form
      className="cg-part cg-form"
      onSubmit={send}
      onKeyDown={event => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && send(event)}
    >
      <h2>
        <label htmlFor={boxId}>{action === 'revise' ? t.page.changesWanted : label}</label>
      </h2>
      <textarea
        id={boxId}
        ref={box}
        rows={3}
        value={draft.text}
        onChange={({ target }) => edit(last => ({ ...last, text: target.value }))}
      />
      <Comments draft={draft} edit={edit} commit={commit} />
      {action === 'revise' && <ModelField value={model} change={setModel} />}
      <div className="cg-actions">
        <Button type="submit" variant="primary" size="sm" aria-disabled={isBusy || !text}>
          {canAct ? t.page.send(comments.length) : t.page.copyForRouter}
        </Button>
        <span className="cg-quiet">{action === 'revise' ? t.page.reviseHint : t.page.draftHint}</span>
      </div>
    </form>
  )
}
