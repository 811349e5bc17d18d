// The parts that say what came of a message.

import type { DecisionRow, Verdict } from '../api'
import { TicketLink } from '../parts/Links'
import { Tag, type Tone } from '../parts/Tag'
import { useScene } from '../state/scene'

const TONES: Record<Verdict, Tone> = { accept: 'success', ignore: 'neutral', need_context: 'warning' }

export function VerdictTag({ decision: { verdict, state } }: { decision: DecisionRow }) {
  const { t } = useScene()
  return <Tag tone={verdict ? TONES[verdict] : 'outline'}>{verdict ? t.verdict[verdict] : t.decisionState[state]}</Tag>
}

export function Reached({ tickets }: { tickets: string[] }) {
  const { t } = useScene()
  return tickets.map(id => (
    <p key={id} className="cg-quiet">
      {t.detail.id} <TicketLink id={id} />
    </p>
  ))
}
