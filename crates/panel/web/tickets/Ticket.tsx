// One Ticket's row: enough to know what it needs, made and cost. A click anywhere on it opens its page.

import type { TicketRow } from '../api'
import { Progress } from '../goal/Progress'
import { Ago } from '../parts/Ago'
import { Title } from '../parts/Links'
import { Told } from '../parts/Prose'
import { useScene } from '../state/scene'
import { spent } from '../strings/format'
import { Relations } from './Relations'
import { RowActions } from './RowActions'
import { Dot, State } from './State'

/** `isItem` is for the list of what waits, through which the keyboard moves. */
export function Ticket({ ticket, isItem }: { ticket: TicketRow; isItem?: boolean }) {
  const { t, canAct, hasHosts } = useScene()
  const { id, needs, tokens, failure, summary, landing } = ticket
  return (
    <li className="cg-row" data-ticket={id} data-item={isItem ? id : undefined} tabIndex={isItem ? -1 : undefined}>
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
        <RowActions ticket={ticket} />
      </div>
    </li>
  )
}
