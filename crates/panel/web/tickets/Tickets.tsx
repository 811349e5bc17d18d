// The list of Tickets, with its filters and pages.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef } from 'react'
import type { Answer } from '../api'
import { Pager } from '../parts/Pager'
import { useScene } from '../state/scene'
import type { Select, Selection } from '../state/selection'
import { Filters } from './Filters'
import { Ticket } from './Ticket'

type Props = {
  id: string
  answer: Answer
  selection: Selection
  select: Select
  hasAlerts: boolean
  isOfOtherList: boolean
}

export function Tickets({ id, answer, selection, select, hasAlerts, isOfOtherList }: Props) {
  const { t } = useScene()
  const top = useRef<HTMLElement>(null)
  const { tickets, counts, page } = answer
  const { list, q } = selection
  const turn = (to: number) => {
    select({ page: to })
    if ((top.current?.getBoundingClientRect().top ?? 0) < 0) top.current?.scrollIntoView()
  }
  const whyEmpty = () => {
    if (q.trim()) return t.tickets.noMatch
    // The sidebar's badge also counts these two, so the list must not say that nothing needs the operator.
    if (list === 'attention' && counts.earlierAttention > 0) return t.tickets.onlyEarlier
    if (list === 'attention' && hasAlerts) return t.tickets.onlyAlerts
    return t.empty[list]
  }
  return (
    <section className="cg-tickets" id={id} tabIndex={-1} aria-label={t.tickets.title} ref={top}>
      <Filters answer={answer} selection={selection} select={select} />
      {/* Hidden rows keep their room, so that the page does not jump while the next are on their way. */}
      <ul className="cg-list" data-hidden={isOfOtherList}>
        {tickets.map(ticket => (
          <Ticket key={ticket.id} ticket={ticket} />
        ))}
      </ul>
      {page.total === 0 && !isOfOtherList && (
        <div className="cg-empty">
          <p>{whyEmpty()}</p>
          {list !== 'all' && !q.trim() && (
            <Button variant="outline" size="sm" onClick={() => select({ list: 'all' })}>
              {t.tickets.seeAll}
            </Button>
          )}
        </div>
      )}
      {list === 'attention' && counts.earlierAttention > 0 && (
        <button type="button" className="cg-link" onClick={() => select({ range: 'all' })}>
          {t.tickets.earlier(counts.earlierAttention)}
        </button>
      )}
      <Pager page={page} turn={turn} />
    </section>
  )
}
