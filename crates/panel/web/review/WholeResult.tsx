// A result beyond this one Ticket: what it builds on, its revisions, and what all of it has cost.

import type { Prerequisite, TicketAnswer } from '../api'
import { TicketLink } from '../parts/Links'
import { Notice } from '../parts/Notice'
import { useScene } from '../state/scene'
import { spent } from '../strings/format'
import { ProofTags } from '../tickets/ProofTags'

/** Other results that this one depends on, or that depend on it. */
export function Results({
  tone,
  title: heading,
  results,
}: {
  tone: 'plain' | 'warning'
  title: string
  results?: Prerequisite[]
}) {
  const { t } = useScene()
  if (!results?.length) return null
  return (
    <Notice tone={tone} title={heading}>
      <ul className="cg-bullets">
        {results.map(({ id, title, state }) => (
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
        {revisions.map(({ number, ticket: id, commit, isForQueue, proof }) => (
          <li key={number}>
            {id === ticket.id ? (
              <strong>{t.revisions.name(number)}</strong>
            ) : (
              <TicketLink id={id}>{t.revisions.name(number)}</TicketLink>
            )}{' '}
            <code>{commit.slice(0, 8)}</code> <ProofTags proof={proof} />{' '}
            {isForQueue && <span className="cg-quiet">{t.revisions.forQueue}</span>}
          </li>
        ))}
      </ul>
      {total}
    </section>
  )
}
