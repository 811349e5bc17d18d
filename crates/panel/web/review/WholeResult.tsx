// A result beyond this one Ticket: what it builds on, its revisions, and what all of it has cost.

import type { TicketAnswer } from '../api'
import { TicketLink } from '../parts/Links'
import { Notice } from '../parts/Notice'
import { useScene } from '../state/scene'
import { spent } from '../strings/format'

export function BuildsOn({ page: { wholeResult } }: { page: TicketAnswer }) {
  const { t } = useScene()
  if (!wholeResult?.buildsOn.length) return null
  return (
    <Notice tone="plain" title={t.page.buildsOn}>
      <ul className="cg-bullets">
        {wholeResult.buildsOn.map(({ id, title, state }) => (
          <li key={id}>
            <TicketLink id={id}>{title}</TicketLink> · {t.state[state]}
          </li>
        ))}
      </ul>
    </Notice>
  )
}

export function Revisions({ page: { ticket, wholeResult } }: { page: TicketAnswer }) {
  const { t } = useScene()
  if (!wholeResult) return null
  const { revisions, tokens, cost } = wholeResult
  const costsMore = tokens.input + tokens.output > ticket.tokens.input + ticket.tokens.output
  const total = costsMore && <p className="cg-quiet">{t.revisions.total(spent(t, tokens, cost))}</p>
  if (revisions.length < 2) return total
  return (
    <section className="cg-part" aria-label={t.revisions.title}>
      <h2>{t.revisions.title}</h2>
      <ul className="cg-bullets">
        {revisions.map(({ number, ticket: id, commit, isForQueue }) => (
          <li key={number}>
            {id === ticket.id ? (
              <strong>{t.revisions.name(number)}</strong>
            ) : (
              <TicketLink id={id}>{t.revisions.name(number)}</TicketLink>
            )}{' '}
            <code>{commit.slice(0, 8)}</code> {isForQueue && <span className="cg-quiet">{t.revisions.forQueue}</span>}
          </li>
        ))}
      </ul>
      {total}
    </section>
  )
}
