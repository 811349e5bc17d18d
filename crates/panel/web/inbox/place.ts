// The operator's place on the first screen, which is kept while another page is open.

import { type RefObject, useLayoutEffect, useRef } from 'react'
import { itemNamed } from './keyboard'
import { endTour } from './tour'

let scrolledTo = 0

/** Returns the handler for the frame's scrolling. `ticket` is the one whose page is open. */
export function usePlace(frame: RefObject<HTMLElement>, ticket: string | undefined, isBoardShown: boolean) {
  const visited = useRef<string>()
  useLayoutEffect(() => {
    if (ticket) {
      visited.current = ticket
      frame.current?.scrollTo(0, 0)
    }
    // The link that had the focus is gone.
    frame.current?.focus({ preventScroll: true })
  }, [frame, ticket])
  useLayoutEffect(() => {
    const page = frame.current
    if (!isBoardShown || !page) return
    page.scrollTo(0, scrolledTo)
    const item = itemNamed(page, endTour())
    const row = `.cg-tickets [data-ticket="${CSS.escape(visited.current ?? '')}"] h3 a`
    if (item) item.focus()
    else page.querySelector<HTMLElement>(row)?.focus({ preventScroll: true })
  }, [frame, isBoardShown])
  return () => {
    if (isBoardShown) scrolledTo = frame.current?.scrollTop ?? 0
  }
}
