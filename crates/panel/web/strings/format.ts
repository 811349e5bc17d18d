// Codes, times and numbers in words.

import type { Tokens } from '../api'
import type { Strings } from './zh'

const MINUTE = 60_000
const UNITS = [['months', 30 * 24 * 60 * MINUTE], ['days', 24 * 60 * MINUTE], ['hours', 60 * MINUTE], ['minutes', MINUTE]] as const

export const known = (labels: Record<string, string>, code: string) => (Object.hasOwn(labels, code) ? labels[code] : undefined)

/** A code that has no words is shown as it is. */
export const label = (labels: Record<string, string>, code: string) => known(labels, code) ?? code

function span(t: Strings, ms: number) {
  const unit = UNITS.find(([, length]) => ms >= length)
  return unit && t.time[unit[0]](Math.floor(ms / unit[1]))
}

export function ago(t: Strings, now: number, at: number) {
  const passed = span(t, now - at)
  return passed ? t.time.ago(passed) : t.time.justNow
}

export function ahead(t: Strings, now: number, at: number) {
  const left = span(t, at - now)
  return left ? t.time.ahead(left) : t.time.shortly
}

export const exact = (t: Strings, at: number) => new Date(at).toLocaleString(t.locale, { hourCycle: 'h23' })

export const clock = (t: Strings, at: number) =>
  new Date(at).toLocaleString(t.locale, { month: 'numeric', day: 'numeric', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' })

export const number = (t: Strings, value: number) => value.toLocaleString(t.locale)

/** What a budget counts. */
export const spent = (t: Strings, { input, output }: Tokens) =>
  t.tokens((input + output).toLocaleString(t.locale, { notation: 'compact', maximumFractionDigits: 1 }))
