// Keeping one answer of the server fresh, with TanStack Query.

import { hashKey, keepPreviousData, type Query, QueryClient, type QueryKey, useQuery } from '@tanstack/react-query'
import { useMemo, useState } from 'react'
import type { Outcome, Trouble } from './client'

/** The last good value stays while a later request fails or is under way. */
export type Live<T> = { value?: T; trouble?: Trouble; isCurrent: boolean; isOfEarlierRead: boolean }
type Timed<T> = Outcome<T> & { askedAt: number; restsUntil: number }

const LONGEST_REST_MS = 2000

const client = new QueryClient({
  defaultOptions: {
    queries: {
      // A browser with no network still reaches a Harness on its own machine.
      networkMode: 'always',
      // An answer that nobody shows is not kept fresh, so it must not be shown later.
      gcTime: 0,
      refetchIntervalInBackground: true,
    },
  },
})

/** Resting as long as the answer took keeps a slow search from occupying the engine. */
async function timed<T>(read: () => Promise<Outcome<T>>): Promise<Timed<T>> {
  const askedAt = performance.now()
  const outcome = await read()
  const answeredAt = performance.now()
  return { ...outcome, askedAt, restsUntil: answeredAt + Math.min(answeredAt - askedAt, LONGEST_REST_MS) }
}

/** Invalidating the query would either drop the request that is under way, or miss a change that comes during it. */
function timeToNextRead<T>({ state: { data, fetchStatus } }: Query<Timed<T>>, changedAt: number) {
  const isOutdated = data !== undefined && data.askedAt < changedAt
  return isOutdated && fetchStatus === 'idle' ? Math.max(1, data.restsUntil - performance.now()) : false
}

/** Reads when `key` changes, and again when `version` does. The key must name all that `read` depends on. */
export function useLive<T>(key: QueryKey, read: () => Promise<Outcome<T>>, version: unknown): Live<T> {
  const changedAt = useMemo(() => performance.now(), [version])
  const { data, isPlaceholderData } = useQuery<Timed<T>>(
    {
      queryKey: key,
      queryFn: () => timed(read),
      placeholderData: keepPreviousData,
      refetchInterval: query => timeToNextRead(query, changedAt),
    },
    client,
  )
  const isCurrent = data !== undefined && !isPlaceholderData

  // A failure under a new key must leave the page standing too, so this outlives the key's own entry.
  const [good, setGood] = useState<{ answer: Timed<T>; key: string }>()
  if (isCurrent && !data.trouble && data !== good?.answer) setGood({ answer: data, key: hashKey(key) })

  return { value: good?.answer.value, trouble: data?.trouble, isCurrent, isOfEarlierRead: good?.key !== hashKey(key) }
}
