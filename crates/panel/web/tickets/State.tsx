// One label for where a Ticket really is, and beside it how far its result can be trusted.

import type { CheckState, LandingState, Status, TicketRow } from '../api'
import { Tag, type Tone } from '../parts/Tag'
import { useScene } from '../state/scene'
import type { Strings } from '../strings/zh'
import { waiting } from './waiting'

const STATUS: Record<Status, Tone> = {
  queued: 'neutral',
  running: 'info',
  done: 'success',
  failed: 'danger',
  cancelled: 'outline',
}
const LANDING: Record<LandingState, Tone> = {
  waiting: 'info',
  landing: 'info',
  landed: 'success',
  discarded: 'outline',
}
export const CHECK: Record<CheckState, Tone> = {
  passed: 'success',
  failed: 'danger',
  waiting: 'neutral',
  none: 'warning',
  not_run: 'outline',
}

export function stateOf(t: Strings, now: number, ticket: TicketRow): [string, Tone] {
  const { needs, status, landing } = ticket
  if (needs && needs !== 'failed') return [t.needs[needs], 'warning']
  if (landing) return [t.landing[landing.state], LANDING[landing.state]]
  return [waiting(t, now, ticket)[0] ?? t.status[status], STATUS[status]]
}

export function State({ ticket }: { ticket: TicketRow }) {
  const { t, now } = useScene()
  const [label, tone] = stateOf(t, now, ticket)
  const { check, verdict, needs, holds, status } = ticket
  const waits = waiting(t, now, ticket)
  const more = needs ? (holds.length > 1 && waits.length > 1 ? waits : []) : waits.slice(1)
  const isAtWork = check === 'waiting' && (status === 'queued' || status === 'running')
  return (
    <>
      <Tag tone={tone}>{label}</Tag>
      {check && check !== 'not_run' && !isAtWork && <Tag tone={CHECK[check]}>{t.check[check]}</Tag>}
      {verdict && <Tag tone={verdict === 'approved' ? 'success' : 'warning'}>{t.reviewVerdict[verdict]}</Tag>}
      {ticket.protected.length > 0 && <Tag tone="warning">{t.detail.protected}</Tag>}
      {more.length > 0 && <span className="cg-quiet">{more.join(' · ')}</span>}
    </>
  )
}
