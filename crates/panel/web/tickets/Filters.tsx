import type { Answer, List } from '../api'
import { Search } from '../parts/Search'
import { Tag } from '../parts/Tag'
import { useScene } from '../state/scene'
import type { Select, Selection } from '../state/selection'
import { number } from '../strings/format'

const ALWAYS: List[] = ['all', 'attention', 'test']

export function Filters({
  answer: { kpi, counts },
  selection,
  select,
}: {
  answer: Answer
  selection: Selection
  select: Select
}) {
  const { t } = useScene()
  const lengths: Record<List, number> = { ...kpi, ...counts, attention: kpi.needsAttention }
  // A list that a KPI has opened gets a chip for as long as it is shown.
  const lists = [...new Set([...ALWAYS, selection.list])]
  return (
    <div className="cg-filters">
      {lists.map(list => (
        <button
          key={list}
          type="button"
          className="cg-chip"
          aria-pressed={list === selection.list && !selection.q.trim()}
          onClick={() => select({ list, q: '' })}
        >
          {t.list[list]} <span className="cg-quiet">{number(t, lengths[list])}</span>
          {list === 'test' && counts.testAttention > 0 && (
            <>
              {' '}
              <Tag tone="warning">{t.tickets.testAttention(counts.testAttention)}</Tag>
            </>
          )}
        </button>
      ))}
      <Search label={t.tickets.search} applied={selection.q} apply={q => select({ q })} />
    </div>
  )
}
