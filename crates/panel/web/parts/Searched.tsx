// A list that the server searches and pages, newest first.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useState } from 'react'
import type { Outcome } from '../state/client'
import { useLive } from '../state/live'
import { useScene } from '../state/scene'
import { Told } from './Prose'
import { Search } from './Search'

/** `C` says where a page starts. The first page has none. */
type Props<T, C> = {
  /** It tells this list from any other. */
  name: string[]
  label: string
  read(q: string, from?: C): Promise<Outcome<T>>
  next(value: T, from?: C): C | undefined
  isEmpty(value: T): boolean
  caption(value: T, isSearched: boolean, isFirst: boolean): string
  children(value: T): ReactNode
}

export function Searched<T, C>({ name, label, read, next, isEmpty, caption, children }: Props<T, C>) {
  const { t, version } = useScene()
  const [[q, starts], choose] = useState<[string, C[]]>(['', []])
  const [from, earlier] = [starts.at(-1), starts.slice(0, -1)]
  const isFirst = from === undefined
  const { value, trouble, isOfEarlierRead } = useLive([...name, q, from, t.locale], () => read(q, from), version)
  const older = value && !isOfEarlierRead ? next(value, from) : undefined
  // The server searches only so far at a time, and whoever asks for older matches wants the next that there are.
  if (!isFirst && value && older !== undefined && isEmpty(value)) choose([q, [...earlier, older]])
  return (
    <>
      <div className="cg-filters">
        <p className="cg-quiet">
          {value && !isOfEarlierRead ? caption(value, q !== '', isFirst) : !isFirst && !trouble && t.loading}
        </p>
        <Search label={label} applied={q} apply={text => choose([text, []])} />
      </div>
      {isOfEarlierRead && <Told className="cg-problem">{trouble?.message}</Told>}
      <div data-hidden={isOfEarlierRead}>{value && children(value)}</div>
      {(!isFirst || older !== undefined) && (
        <div className="cg-pager">
          <span />
          <Button variant="outline" size="sm" disabled={isFirst} onClick={() => choose([q, earlier])}>
            {t.sources.newer}
          </Button>
          <Button
            variant="outline"
            size="sm"
            disabled={older === undefined}
            onClick={() => older !== undefined && choose([q, [...starts, older]])}
          >
            {t.sources.older}
          </Button>
        </div>
      )}
    </>
  )
}
