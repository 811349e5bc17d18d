// When to ask again: when the stream says so, and now and then, since times on the page grow old.

import { useCallback, useEffect, useState } from 'react'
import { ROOT } from './client'

const RECONNECT_MS = 1500
const AT_LEAST_EVERY_MS = 15_000

function follow(changed: () => void) {
  let stream: EventSource | undefined
  let retry: number | undefined
  const disconnect = () => {
    clearTimeout(retry)
    stream?.close()
  }
  // A hidden tab gives its connection back, as a browser has only six for each server.
  const connect = () => {
    disconnect()
    if (document.hidden) return
    stream = new EventSource(`${ROOT}/stream`)
    stream.addEventListener('message', changed)
    // An EventSource gives up for good on the 404 of a plugin that is reloading.
    stream.addEventListener('error', () => {
      disconnect()
      changed()
      retry = setTimeout(connect, RECONNECT_MS)
    })
  }
  const beat = setInterval(() => document.hidden || changed(), AT_LEAST_EVERY_MS)
  document.addEventListener('visibilitychange', connect)
  connect()
  return () => {
    document.removeEventListener('visibilitychange', connect)
    clearInterval(beat)
    disconnect()
  }
}

/** A number that rises whenever something may have changed, and a way to raise it. */
export function useChanges() {
  const [version, setVersion] = useState(0)
  const refresh = useCallback(() => setVersion(last => last + 1), [])
  useEffect(() => follow(refresh), [refresh])
  return [version, refresh] as const
}
