// The sidebar's count: the Tickets that need the operator, in any range, the suggested notes and the alerts.

import { useSyncExternalStore } from 'react'
import type { Answer } from '../api'
import { readCount, readPanel } from './client'
import { rememberLanguage } from './language'

/** A stream would take one of the browser's six connections in every tab of the Harness. */
const EVERY_MS = 2000

const listeners = new Set<() => void>()
let [count, isLooking, knowsLanguage] = [0, false, false]

export const ticketsWaiting = ({ kpi, counts }: Answer) => kpi.needsAttention + counts.earlierAttention

export const allWaiting = (answer: Answer) =>
  ticketsWaiting(answer) +
  answer.workload.notes.suggestions.length +
  answer.attention.filter(item => item.kind !== 'ticket').length

export function tellCount(latest: number) {
  count = latest
  listeners.forEach(listener => listener())
}

/** A Router's chat needs the language too, also if the panel is never opened. */
async function learnLanguage() {
  const { value } = await readPanel({ pageSize: 1 })
  if (!value) return
  rememberLanguage(value.setup.language)
  knowsLanguage = true
}

async function look() {
  if (document.hidden || isLooking) return
  isLooking = true
  const { value } = await readCount()
  // The config can change only while the engine is away.
  if (value === undefined) knowsLanguage = false
  else tellCount(value)
  if (value !== undefined && !knowsLanguage) await learnLanguage()
  isLooking = false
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
