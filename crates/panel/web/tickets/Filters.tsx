import { IconSearchOutlineRegular, Input, Tag } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, useState } from 'react'
import type { Answer, List } from '../api'
import { useScene } from '../state/scene'
import type { Select, Selection } from '../state/selection'
import { number } from '../strings/format'

const ALWAYS: List[] = ['attention', 'all', 'test']
const TYPING_MS = 200
/** The server's limit. */
const SEARCH_CHARS = 200

function Search({ applied, select }: { applied: string; select: Select }) {
  const { t } = useScene()
  // Unset unless something was typed that is not applied yet.
  const [typed, setTyped] = useState<string>()
  const latest = useRef(select)
  useEffect(() => void (latest.current = select))
  useEffect(() => {
    if (typed === undefined) return undefined
    const timer = setTimeout(() => {
      latest.current({ q: typed })
      setTyped(undefined)
    }, TYPING_MS)
    return () => clearTimeout(timer)
  }, [typed])
  return (
    <Input
      type="search"
      className="cg-search"
      icon={<IconSearchOutlineRegular size={14} />}
      placeholder={t.tickets.search}
      aria-label={t.tickets.search}
      maxLength={SEARCH_CHARS}
      value={typed ?? applied}
      onChange={event => setTyped(event.target.value)}
    />
  )
}

export function Filters({ answer: { kpi, counts }, selection, select }: { answer: Answer; selection: Selection; select: Select }) {
  const { t } = useScene()
  const lengths: Record<List, number> = { ...kpi, ...counts, attention: kpi.needsAttention }
  // A list that a KPI has opened gets a chip for as long as it is shown.
  const lists = [...new Set([...ALWAYS, selection.list])]
  return (
    <div className="cg-filters">
      {lists.map(list => (
        <button key={list} type="button" className="cg-chip" aria-pressed={list === selection.list} onClick={() => select({ list })}>
          {t.list[list]} <span className="cg-quiet">{number(t, lengths[list])}</span>
          {list === 'test' && counts.testAttention > 0 && <> <Tag tone="warning">{t.tickets.testAttention(counts.testAttention)}</Tag></>}
        </button>
      ))}
      <Search applied={selection.q} select={select} />
    </div>
  )
}
