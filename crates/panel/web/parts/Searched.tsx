// A list that the server searches and pages, newest first.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useState } from 'react'
import type { Outcome } from '../state/client'
import { useLive } from '../state/live'
import { useScene } from '../state/scene'
import { Told } from './Prose'
import { Search } from './Search'

type Props<T> = {
  /** It tells this list from any other. */
  name: string[]
  label: string
  read(q: string, page: number): Promise<Outcome<T>>
  caption(value: T, isSearched: boolean): string
  children(value: T): ReactNode
}

export function Searched<T extends { hasMore: boolean }>({ name, label, read, caption, children }: Props<T>) {
  const { t, version } = useScene()
  const [[q, page], choose] = useState<[string, number]>(['', 1])
  const { value, trouble, isOfEarlierRead } = useLive([...name, q, page, t.locale], () => read(q, page), version)
  return (
    <>
      <div className="cg-filters">
        <p className="cg-quiet">{value && !isOfEarlierRead && caption(value, q !== '')}</p>
        <Search label={label} applied={q} apply={text => choose([text, 1])} />
      </div>
      {isOfEarlierRead && <Told className="cg-problem">{trouble?.message}</Told>}
      <div data-hidden={isOfEarlierRead}>{value && children(value)}</div>
      {(page > 1 || value?.hasMore) && (
        <div className="cg-pager">
          <span />
          <Button variant="outline" size="sm" disabled={page === 1} onClick={() => choose([q, page - 1])}>
            {t.sources.newer}
          </Button>
          <Button variant="outline" size="sm" disabled={!value?.hasMore} onClick={() => choose([q, page + 1])}>
            {t.sources.older}
          </Button>
        </div>
      )}
    </>
  )
}
