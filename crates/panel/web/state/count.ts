// The sidebar's count: the Tickets that need the operator, in any range, and the alerts.

import { useSyncExternalStore } from 'react'
import type { Answer } from '../api'
import { readPanel } from './client'
import { rememberLanguage } from './language'

/** A stream would take one of the browser's six connections in every tab of the Harness. */
const EVERY_MS = 20_000

const listeners = new Set<() => void>()
let [count, toldAt] = [0, 0]

export function tellCount({ kpi, counts, attention }: Answer) {
  count = kpi.needsAttention + counts.earlierAttention + attention.filter(item => item.kind !== 'ticket').length
  toldAt = Date.now()
  listeners.forEach(listener => listener())
}

async function look() {
  if (document.hidden || Date.now() - toldAt < EVERY_MS / 2) return
  const { value } = await readPanel({ list: 'attention', pageSize: 1 })
  if (!value) return
  tellCount(value)
  // A Router's chat needs the language too, also if the panel is never opened.
  rememberLanguage(value.setup.language)
}

function subscribe(listener: () => void) {
  listeners.add(listener)
  const beat = setInterval(look, EVERY_MS)
  void look()
  return () => {
    listeners.delete(listener)
    clearInterval(beat)
  }
}

export const useCount = () => useSyncExternalStore(subscribe, () => count)
