// The results that are on their way to the base, project by project.

import type { TicketRow } from '../api'
import { Title } from '../parts/Links'
import { Reason } from '../review/Reason'
import { useScene } from '../state/scene'

export function MergeQueues({ tickets }: { tickets: TicketRow[] }) {
  const { t } = useScene()
  return [...new Set(tickets.map(({ project }) => project ?? ''))].map(project => (
    <section key={project} className="cg-card" aria-label={t.mergeQueue(project)}>
      <h2>{t.mergeQueue(project)}</h2>
      <ol>
        {tickets
          .filter(ticket => ticket.project === project)
          .map(({ id, title, landing }, index) => (
            <li key={id} className="cg-row">
              <span className="cg-glyph cg-quiet">{index + 1}</span>
              <div className="cg-row-body">
                <Title id={id}>{title}</Title>
                <Reason className="cg-quiet">{landing?.activity}</Reason>
              </div>
            </li>
          ))}
      </ol>
    </section>
  ))
}
