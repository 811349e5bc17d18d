// One Ticket's row: enough to know what it needs, made and cost. A click anywhere on it opens its page.

import type { PanelAction, TicketRow } from '../api'
import { Progress } from '../goal/Progress'
import { Ago } from '../parts/Ago'
import { Title } from '../parts/Links'
import { Told } from '../parts/Prose'
import { linkTo } from '../state/route'
import { useScene } from '../state/scene'
import { spent } from '../strings/format'
import { Actions } from './Actions'
import { Relations } from './Relations'
import { Dot, State } from './State'

/** What can be decided without reading more. */
const IN_A_ROW: PanelAction[] = ['land', 'resume', 'reopen', 'dismiss']

export function Ticket({ ticket }: { ticket: TicketRow }) {
  const { t, canAct, hasHosts } = useScene()
  const { id, needs, tokens, failure, summary, landing } = ticket
  return (
    <li className="cg-row" data-ticket={id}>
      <span className="cg-glyph">
        <Dot ticket={ticket} />
      </span>
      <div className="cg-row-body">
        <div className="cg-row-head">
          <Title id={id}>{ticket.title}</Title>
          <State ticket={ticket} />
        </div>
        <p className="cg-summary cg-clamp">
          {failure && failure !== summary ? failure : summary || t.tickets.noReport}
        </p>
        <Progress goal={ticket.goal} />
        <Told className="cg-quiet cg-clamp">{ticket.heldBecause ?? landing?.why}</Told>
        {needs && !canAct && <p className="cg-quiet">{t.remedy[needs]}</p>}
        <Relations ticket={ticket} />
        <p className="cg-facts">
          <Ago at={Math.max(ticket.updatedAt, ticket.endedAt ?? 0)} />
          {ticket.project && <span>{ticket.project}</span>}
          {tokens.input + tokens.output > 0 && <span>{spent(t, tokens, ticket.cost)}</span>}
          {ticket.source && <span>{t.tickets.from(ticket.source)}</span>}
          {hasHosts && ticket.host && <span>{t.tickets.on(ticket.host)}</span>}
        </p>
        {needs && (
          <div className="cg-actions">
            <a className="cg-open" href={linkTo(id)} tabIndex={-1}>
              {needs === 'blocked' ? t.page.readAndAnswer : landing ? t.page.review : t.page.open} →
            </a>
            {canAct && <Actions ticket={ticket} only={IN_A_ROW} />}
          </div>
        )}
      </div>
    </li>
  )
}
