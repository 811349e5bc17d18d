// Finished work on projects: what waits for the operator's word, and what is on its way to the base.

import type { TicketRow, Workload } from '../api'
import { Title } from '../parts/Links'
import { Prose, Told } from '../parts/Prose'
import { useScene } from '../state/scene'
import { Ticket } from '../tickets/Ticket'

export function ToReview({ workload: { toReview, toReviewTotal, projects } }: { workload: Workload }) {
  const { t } = useScene()
  if (projects.length + toReviewTotal === 0) return null
  return (
    <section className="cg-card cg-to-review" aria-label={t.landing.waiting}>
      <h2>
        {t.landing.waiting} <span className="cg-quiet">{toReviewTotal}</span>
      </h2>
      {toReviewTotal === 0 && <p className="cg-quiet">{t.results.none}</p>}
      <ul>
        {toReview.map(ticket => (
          <Ticket key={ticket.id} ticket={ticket} />
        ))}
      </ul>
      {toReviewTotal > toReview.length && (
        <Prose className="cg-quiet">{t.results.more(toReviewTotal - toReview.length)}</Prose>
      )}
    </section>
  )
}

export function MergeQueues({ tickets }: { tickets: TicketRow[] }) {
  const { t } = useScene()
  return [...new Set(tickets.map(({ project }) => project ?? ''))].map(project => (
    <section key={project} className="cg-card" aria-label={t.results.queue(project)}>
      <h2>{t.results.queue(project)}</h2>
      <ol>
        {tickets
          .filter(ticket => ticket.project === project)
          .map(({ id, title, landing }, index) => (
            <li key={id} className="cg-row">
              <span className="cg-glyph cg-quiet">{index + 1}</span>
              <div className="cg-row-body">
                <Title id={id}>{title}</Title>
                {landing?.withWorker && <p className="cg-quiet">{t.happening['landing/to-worker']}</p>}
                <Told className="cg-quiet">{landing?.why}</Told>
              </div>
            </li>
          ))}
      </ol>
    </section>
  ))
}
