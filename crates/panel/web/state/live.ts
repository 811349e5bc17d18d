// Keeping one answer of the server fresh.

import { useEffect, useRef, useState } from 'react'
import type { Outcome, Trouble } from './client'

/** The last good value stays while a later request fails or is under way. */
export type Live<T> = { value?: T; trouble?: Trouble; isCurrent: boolean; isOfEarlierRead: boolean }

/** Reads when `read` changes, and again when `version` does. One request is under way at a time. */
export function useLive<T>(read: () => Promise<Outcome<T>>, version: unknown): Live<T> {
  const [state, setState] = useState<{ value?: T; trouble?: Trouble; from?: unknown; valueFrom?: unknown }>({})
  const refresh = useRef(() => {})

  useEffect(() => {
    let [isWanted, isReading, isStale] = [true, false, false]
    refresh.current = async () => {
      isStale = isReading
      if (isReading || !isWanted) return
      isReading = true
      const startedAt = performance.now()
      const { value, trouble } = await read()
      if (isWanted) setState(last => ({ ...last, ...(trouble ? {} : { value, valueFrom: read }), trouble, from: read }))
      // Resting as long as the answer took keeps a slow search from occupying the engine.
      await new Promise(resolve => setTimeout(resolve, Math.min(performance.now() - startedAt, 2000)))
      isReading = false
      if (isStale) refresh.current()
    }
    return () => void (isWanted = false)
  }, [read])
  useEffect(() => void refresh.current(), [read, version])

  return {
    value: state.value,
    trouble: state.trouble,
    isCurrent: state.from === read,
    isOfEarlierRead: state.valueFrom !== read,
  }
}
