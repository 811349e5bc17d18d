// A goal's plan on its page, with what the operator can do to each step.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { Act, PlanView, StepView, TicketRow } from '../api'
import { ActionButton, ConfirmedButton } from '../parts/Buttons'
import { Notice } from '../parts/Notice'
import { Markdown } from '../review/Markdown'
import { useScene } from '../state/scene'
import { Graph } from './Graph'
import { Step, StepList } from './Step'
import { StepChanges } from './StepChanges'
import { StepForm } from './StepForm'
import { editable, withChange } from './steps'

/** `write` begins a message to the planner with these words. */
type Props = { ticket: TicketRow; plan: PlanView; write(text: string): void }

export function Plan({ ticket, plan, write }: Props) {
  const { t, act, canAct, isBusy } = useScene()
  const { summary, steps, dropped, parts, awaitsApproval } = plan
  // The form keeps the revision on which it was opened, so that saving it cannot undo a newer one.
  const [editing, setEditing] = useState<{ step: StepView; from: PlanView }>()
  const [diffOf, setDiffOf] = useState<string>()
  const shown = [...steps, ...parts].find(step => step.ticket && step.ticket === diffOf)
  const projects = new Set(steps.flatMap(step => step.project ?? []))
  const replace = async (from: PlanView, change: Pick<Act, 'plan' | 'drop'>) => {
    const edit = { action: 'edit_plan', id: ticket.id } as const
    const undo = { ...edit, revision: from.revision + 1, plan: editable(from) }
    if (await act({ ...edit, revision: from.revision, ...change }, { about: ticket.title, undo })) setEditing(undefined)
  }
  const actions = (step: StepView) => (
    <div className="cg-actions">
      {canAct && awaitsApproval && step.text !== undefined && step.state !== 'done' && (
        <>
          <Button variant="outline" size="sm" onClick={() => setEditing({ step, from: plan })}>
            {t.action.edit_plan}
          </Button>
          <Button variant="outline" size="sm" aria-disabled={isBusy} onClick={() => replace(plan, { drop: [step.id] })}>
            {t.goal.drop}
          </Button>
        </>
      )}
      {step.state === 'failed' && step.ticket && ticket.endedAt === null && (
        <>
          <ActionButton action="reopen" id={step.ticket} about={step.title} />
          <ConfirmedButton action="skip" id={step.ticket} about={step.title} />
          <Button variant="outline" size="sm" onClick={() => write(t.goal.planAgainText(step.id))}>
            {t.goal.planAgain}
          </Button>
        </>
      )}
      {step.state === 'done' && step.project && (
        <Button
          variant="outline"
          size="sm"
          aria-expanded={step === shown}
          onClick={() => setDiffOf(step === shown ? undefined : step.ticket)}
        >
          {t.goal.changes}
        </Button>
      )}
    </div>
  )
  const card = (step: StepView) => (
    <>
      <Step step={step} />
      {actions(step)}
    </>
  )
  return (
    <section className="cg-part" aria-label={t.goal.plan}>
      <h2>{t.goal.plan}</h2>
      <Markdown>{summary}</Markdown>
      {dropped.length > 0 && (
        <Notice tone="warning" title={t.goal.stops}>
          <StepList steps={dropped} />
        </Notice>
      )}
      <Graph steps={steps}>{card}</Graph>
      {editing && (
        <StepForm
          key={`${editing.from.revision}/${editing.step.id}`}
          step={editing.step}
          steps={editing.from.steps}
          save={change => replace(editing.from, { plan: withChange(editable(editing.from), editing.step.id, change) })}
          close={() => setEditing(undefined)}
        />
      )}
      {projects.size > 1 && (
        <Notice tone="plain" title={t.goal.notAtomic}>
          <p>{t.goal.notAtomicHint}</p>
        </Notice>
      )}
      {parts.length > 0 && <Graph steps={parts}>{card}</Graph>}
      {shown?.ticket && <StepChanges key={shown.ticket} ticket={shown.ticket} title={shown.title} />}
    </section>
  )
}
