// Where in the panel the operator is. It is kept after the # of the address, which the Harness leaves alone.

import { useEffect, useSyncExternalStore } from 'react'
import { notePanelLeft } from './restart'

export const HOME = '#concierge'

export const linkTo = (ticket: string) => `${HOME}/${ticket}`

export const isOurs = (hash: string) => hash === HOME || hash.startsWith(`${HOME}/`)

export function onMove(moved: () => void) {
  addEventListener('hashchange', moved)
  return () => removeEventListener('hashchange', moved)
}

/** The Ticket whose page is open. */
export function useRoute() {
  const hash = useSyncExternalStore(onMove, () => location.hash)
  useEffect(() => {
    if (!isOurs(location.hash)) history.replaceState(history.state, '', HOME)
    return () => {
      if (!isOurs(location.hash)) return
      notePanelLeft(location.hash)
      history.replaceState(history.state, '', location.pathname + location.search)
    }
  }, [])
  return (isOurs(hash) && hash.slice(HOME.length + 1)) || undefined
}
