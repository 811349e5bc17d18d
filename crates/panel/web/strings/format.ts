// Codes, times and numbers in words.

import type { Cost, Tokens } from '../api'
import type { Strings } from './zh'

const MINUTE = 60_000
const UNITS = [
  ['months', 30 * 24 * 60 * MINUTE],
  ['days', 24 * 60 * MINUTE],
  ['hours', 60 * MINUTE],
  ['minutes', MINUTE],
] as const

export const known = (labels: Record<string, string>, code: string) =>
  Object.hasOwn(labels, code) ? labels[code] : undefined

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

const DURATION_UNITS = [
  ['day', 24 * 60 * MINUTE],
  ['hour', 60 * MINUTE],
  ['minute', MINUTE],
] as const

/** A length of time to one decimal, in the largest unit that it fills. */
export function duration(t: Strings, ms: number) {
  const [unit, length] = DURATION_UNITS.find(([, least]) => ms >= least) ?? ['second', 1000]
  return (ms / length).toLocaleString(t.locale, { style: 'unit', unit, unitDisplay: 'long', maximumFractionDigits: 1 })
}

export const exact = (t: Strings, at: number) => new Date(at).toLocaleString(t.locale, { hourCycle: 'h23' })

export const clock = (t: Strings, at: number) =>
  new Date(at).toLocaleString(t.locale, {
    month: 'numeric',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  })

export const number = (t: Strings, value: number) => value.toLocaleString(t.locale)

const CENT = 0.01

/** To the cent. A smaller amount says that it is one, and so never reads as nothing. */
export function money(t: Strings, { amount, currency, unpriced }: Cost) {
  if (amount === undefined) return t.cost.none
  const words = (value: number) =>
    value.toLocaleString(t.locale, { minimumFractionDigits: 2, maximumFractionDigits: 2 }) +
    (currency ? ` ${currency}` : '')
  const isTiny = amount > 0 && amount < CENT
  if (unpriced) return isTiny ? t.cost.partlyPriced : t.cost.partial(words(amount))
  return isTiny ? t.cost.under(words(CENT)) : words(amount)
}

/** The tokens that a budget counts, and what all of them cost. */
export function spent(t: Strings, { input, output }: Tokens, cost: Cost | null) {
  const tokens = t.tokens((input + output).toLocaleString(t.locale, { notation: 'compact', maximumFractionDigits: 1 }))
  return cost ? t.cost.beside(tokens, money(t, cost)) : tokens
}

/** Spells out the characters that change the direction of text, with which a title or a line of code can lie. */
export const visible = (text: string) =>
  text.replaceAll(/[\u202a-\u202e\u2066-\u2069]/g, mark => `[U+${mark.charCodeAt(0).toString(16).toUpperCase()}]`)

export function size(t: Strings, bytes: number) {
  const [unit, scale] = bytes < 1e3 ? ['B', 1] : bytes < 1e6 ? ['kB', 1e3] : ['MB', 1e6]
  return `${(bytes / scale).toLocaleString(t.locale, { maximumFractionDigits: 1 })} ${unit}`
}
