// Adding a schedule, or changing one. What is typed is kept until it is saved or given up.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ChangeEvent, type FormEvent, useId, useState } from 'react'
import type { ScheduleRow } from '../api'
import { useScene } from '../state/scene'
import { recall, remember } from '../state/stored'

const NAMES = ['id', 'cron', 'tz', 'text', 'project', 'model'] as const
export type Fields = Record<(typeof NAMES)[number], string>

/** `isNew` is unset for a schedule that exists, whose id cannot change. */
export type ScheduleDraft = Fields & { isNew?: boolean }

export const NEW_SCHEDULE: ScheduleDraft = { id: '', cron: '', tz: '', text: '', project: '', model: '', isNew: true }

export const draftOf = ({ id, cron, tz, text, project, model }: ScheduleRow): ScheduleDraft => ({
  id,
  cron,
  tz,
  text,
  project: project ?? '',
  model: model ?? '',
})

const isDraft = (value: unknown): value is ScheduleDraft =>
  NAMES.every(name => typeof (value as Fields | null)?.[name] === 'string')

/** The form is open while there is a draft. */
export function useScheduleDraft() {
  const [draft, setDraft] = useState(() => recall('schedule', isDraft))
  const keep = (next?: ScheduleDraft) => {
    remember('schedule', next)
    setDraft(next)
  }
  return [draft, keep] as const
}

type Props = {
  draft: ScheduleDraft
  keep(draft?: ScheduleDraft): void
  save(): void
  projects: string[]
  models: string[]
}

export function ScheduleForm({ draft, keep, save, projects, models }: Props) {
  const { t, isBusy } = useScene()
  const hintId = useId()
  const words = t.schedules
  const bound = (name: keyof Fields) => ({
    value: draft[name],
    onChange: ({ target }: ChangeEvent<{ value: string }>) => keep({ ...draft, [name]: target.value }),
  })
  const choice = (name: 'project' | 'model', none: string, known: string[]) => (
    <label>
      {t.detail[name]}
      <select {...bound(name)}>
        {[...new Set(['', ...known, draft[name]])].map(each => (
          <option key={each} value={each}>
            {each || none}
          </option>
        ))}
      </select>
    </label>
  )
  const submit = (event: FormEvent) => {
    event.preventDefault()
    save()
  }
  return (
    <form
      className="cg-card cg-form"
      aria-label={draft.isNew ? words.add : `${words.edit} ${draft.id}`}
      onSubmit={submit}
    >
      <label>
        {t.newTicket.text}
        <textarea required rows={3} {...bound('text')} />
      </label>
      <div className="cg-fields">
        <label>
          {words.id}
          <input type="text" required readOnly={!draft.isNew} {...bound('id')} />
        </label>
        <label>
          {words.cron}
          <input type="text" required aria-describedby={hintId} {...bound('cron')} />
        </label>
        <label>
          {words.tz}
          <input type="text" placeholder={words.hostZone} {...bound('tz')} />
        </label>
        {choice('project', t.newTicket.noProject, projects)}
        {choice('model', t.newTicket.usualModel, models)}
      </div>
      <p id={hintId} className="cg-quiet">
        {words.cronHint}
      </p>
      <div className="cg-actions">
        <Button type="submit" variant="primary" size="sm" aria-disabled={isBusy}>
          {words.save}
        </Button>
        <Button size="sm" onClick={() => keep(undefined)}>
          {t.answer.back}
        </Button>
      </div>
    </form>
  )
}
