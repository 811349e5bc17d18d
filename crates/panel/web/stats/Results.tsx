// The results behind one figure.

import { useState } from 'react'

import type { CountedResult } from '../api'
import { Ago } from '../parts/Ago'
import { TicketLink } from '../parts/Links'
import { Pager } from '../parts/Pager'
import { useScene } from '../state/scene'
import { duration, money } from '../strings/format'

const PAGE_SIZE = 20

export function Results({ results }: { results: CountedResult[] }) {
  const { t } = useScene()
  const [page, turn] = useState(1)
  const pages = Math.max(1, Math.ceil(results.length / PAGE_SIZE))
  return (
    <>
      <ul className="cg-counted">
        {results.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(result => (
          <li key={result.id}>
            <TicketLink id={result.id}>{result.title}</TicketLink>
            <p className="cg-facts">
              <span>{t.stats.outcome[result.outcome]}</span>
              <Ago at={result.at} />
              {result.cost && <span>{money(t, result.cost)}</span>}
              {result.toLandMs !== undefined && <span>{t.stats.took(duration(t, result.toLandMs))}</span>}
              {result.waitedMs !== undefined && <span>{t.stats.waited(duration(t, result.waitedMs))}</span>}
            </p>
          </li>
        ))}
      </ul>
      <Pager page={{ number: page, pages, total: results.length }} turn={turn} />
    </>
  )
}
