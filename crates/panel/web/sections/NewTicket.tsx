import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { FormEvent } from 'react'
import type { Workload } from '../api'
import { Choice } from '../parts/Choice'
import { fileTicket } from '../state/client'
import { EMPTY, useDraft } from '../state/draft'
import { linkTo } from '../state/route'
import { useScene } from '../state/scene'

export function NewTicket({ workload: { projects, models }, close }: { workload: Workload; close(): void }) {
  const { t, attempt, isBusy } = useScene()
  const [draft, edit] = useDraft('new')
  const words = t.newTicket
  const send = async (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault()
    const form = new FormData(event.currentTarget)
    // With no file chosen, a form has one without a name.
    if (form.getAll('files').every(file => file instanceof File && !file.name)) form.delete('files')
    const filed = await attempt(
      words.ask,
      () => fileTicket(form),
      async () => ({ text: words.filed }),
    )
    if (!filed) return
    edit(() => EMPTY)
    location.hash = linkTo(filed.id)
  }
  return (
    <form className="cg-card cg-form" aria-label={words.title} onSubmit={send}>
      <label>
        {words.text}
        <textarea
          name="text"
          autoFocus
          required
          rows={4}
          value={draft.text}
          onChange={({ target }) => edit(last => ({ ...last, text: target.value }))}
        />
      </label>
      <div className="cg-fields">
        <Choice name="project" label={t.detail.project} none={words.noProject} choices={projects} />
        <Choice name="model" label={t.detail.model} none={words.usualModel} choices={models} />
        <label>
          {t.files.title}
          <input name="files" type="file" multiple />
        </label>
      </div>
      <label className="cg-checkbox">
        <input name="plan" type="checkbox" />
        {t.goal.planFirst}
      </label>
      <div className="cg-actions">
        <Button type="submit" variant="primary" size="sm" aria-disabled={isBusy}>
          {words.send}
        </Button>
        <Button size="sm" onClick={close}>
          {t.answer.back}
        </Button>
      </div>
    </form>
  )
}
