// A Ticket's state as the server names it, and beside it how far its result can be trusted.

import { type DotState, StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import type { CheckState, State as StateName, TicketRow } from '../api'
import { Tag, type Tone } from '../parts/Tag'
import { useScene } from '../state/scene'
import { ProofTags } from './ProofTags'
import { waiting } from './waiting'

const LOOKS: Record<StateName, { tone: Tone; dot: DotState }> = {
  queued: { tone: 'neutral', dot: 'idle' },
  held: { tone: 'neutral', dot: 'idle' },
  preparing: { tone: 'info', dot: 'ongoing' },
  working: { tone: 'info', dot: 'ongoing' },
  planning: { tone: 'info', dot: 'ongoing' },
  plan_ready: { tone: 'warning', dot: 'warning' },
  in_steps: { tone: 'info', dot: 'ongoing' },
  checking: { tone: 'info', dot: 'ongoing' },
  reviewing: { tone: 'info', dot: 'ongoing' },
  publishing: { tone: 'info', dot: 'ongoing' },
  ready_to_land: { tone: 'warning', dot: 'warning' },
  being_revised: { tone: 'info', dot: 'ongoing' },
  revised: { tone: 'outline', dot: 'idle' },
  landing: { tone: 'info', dot: 'ongoing' },
  landed: { tone: 'success', dot: 'done' },
  reverted: { tone: 'outline', dot: 'idle' },
  discarded: { tone: 'outline', dot: 'idle' },
  done: { tone: 'success', dot: 'done' },
  failed: { tone: 'danger', dot: 'error' },
  cancelled: { tone: 'outline', dot: 'idle' },
}
export const CHECK: Record<CheckState, Tone> = {
  passed: 'success',
  failed: 'danger',
  waiting: 'neutral',
  none: 'warning',
  not_run: 'outline',
}

/** Why the Ticket needs the operator, unless its state says that already. */
export const extraNeed = ({ needs }: TicketRow) => (needs === 'failed' || needs === 'result' ? null : needs)

export const Dot = ({ ticket }: { ticket: TicketRow }) => (
  <StateDot state={extraNeed(ticket) ? 'warning' : LOOKS[ticket.state].dot} />
)

export function State({ ticket }: { ticket: TicketRow }) {
  const { t, now } = useScene()
  const { state, check, verdict, heldBy, waitsFor } = ticket
  const need = extraNeed(ticket)
  const labelNamesWait = waitsFor !== null || state === 'in_steps' || (need !== null && heldBy.length < 2)
  const waits = labelNamesWait ? [] : waiting(t, now, ticket)
  return (
    <>
      {need ? <Tag tone="warning">{t.needs[need]}</Tag> : <Tag tone={LOOKS[state].tone}>{t.state[state]}</Tag>}
      {check && check !== 'not_run' && check !== 'waiting' && <Tag tone={CHECK[check]}>{t.check[check]}</Tag>}
      <ProofTags proof={ticket.proof} />
      {verdict && <Tag tone={verdict === 'approved' ? 'success' : 'warning'}>{t.reviewVerdict[verdict]}</Tag>}
      {ticket.protected.length > 0 && <Tag tone="warning">{t.detail.protected}</Tag>}
      {waits.length > 0 && <span className="cg-quiet">{waits.join(' · ')}</span>}
    </>
  )
}
