// Changing one step of a plan that waits for approval.

import type { FormEvent } from 'react'
import type { PlanStep, StepView } from '../api'
import { FormButtons } from '../parts/Buttons'
import { useScene } from '../state/scene'

type Props = { step: StepView; steps: StepView[]; save(change: Partial<PlanStep>): void; close(): void }

export function StepForm({ step, steps, save, close }: Props) {
  const { t } = useScene()
  const others = steps.filter(({ id }) => id !== step.id)
  const send = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault()
    const form = new FormData(event.currentTarget)
    save({ title: String(form.get('title')), text: String(form.get('text')), after: form.getAll('after').map(String) })
  }
  return (
    <form className="cg-card cg-form cg-step-form" aria-label={t.goal.editing(step.id)} onSubmit={send}>
      <h3>{t.goal.editing(step.id)}</h3>
      <label>
        {t.goal.title}
        <input name="title" type="text" autoFocus required defaultValue={step.title} />
      </label>
      <label>
        {t.goal.task}
        <textarea name="text" required rows={6} defaultValue={step.text} />
      </label>
      {others.length > 0 && (
        <fieldset className="cg-fields">
          <legend>{t.goal.comesAfter}</legend>
          {others.map(({ id }) => (
            <label key={id} className="cg-checkbox">
              <input name="after" type="checkbox" value={id} defaultChecked={step.after.includes(id)} />
              {id}
            </label>
          ))}
        </fieldset>
      )}
      <FormButtons save={t.goal.save} close={close} />
    </form>
  )
}
