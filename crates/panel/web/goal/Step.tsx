// What one step of a plan is, and how it stands.

import type { StepState, StepView } from '../api'
import { TicketLink } from '../parts/Links'
import { Told } from '../parts/Prose'
import { Tag, type Tone } from '../parts/Tag'
import { Markdown } from '../review/Markdown'
import { useScene } from '../state/scene'

/** A longer task begins folded, so that the graph stays in view. */
const OPEN_CHARS = 400

const TONES: Record<StepState, Tone> = {
  failed: 'danger',
  needs_operator: 'warning',
  working: 'info',
  landing: 'info',
  held: 'neutral',
  queued: 'neutral',
  waiting: 'neutral',
  proposed: 'outline',
  done: 'success',
  skipped: 'outline',
}

const Name = ({ step: { ticket, title } }: { step: StepView }) =>
  ticket ? <TicketLink id={ticket}>{title}</TicketLink> : <>{title}</>

export function Step({ step }: { step: StepView }) {
  const { t } = useScene()
  const { id, text, after, project, model, state, why } = step
  return (
    <>
      <div className="cg-row-head">
        <h3>
          <Name step={step} />
        </h3>
        <Tag tone={TONES[state]}>{t.goal.state[state]}</Tag>
      </div>
      <p className="cg-facts">
        <code>{id}</code>
        {project && <span>{project}</span>}
        {model && <span>{model}</span>}
        {after.length > 0 && <span>{t.goal.after(after)}</span>}
      </p>
      <Told className="cg-quiet">{why}</Told>
      {text && (
        <details open={text.length <= OPEN_CHARS}>
          <summary className="cg-quiet">{t.goal.task}</summary>
          <Markdown>{text}</Markdown>
        </details>
      )}
    </>
  )
}

export function StepList({ steps }: { steps: StepView[] }) {
  const { t } = useScene()
  return (
    <ul className="cg-bullets">
      {steps.map(step => (
        <li key={step.id}>
          <Name step={step} /> · {t.goal.state[step.state]}
        </li>
      ))}
    </ul>
  )
}
