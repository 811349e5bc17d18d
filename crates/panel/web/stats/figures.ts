// Each figure in words, with the results that it counts.

import type { CountedResult, Figures, ResultOutcome } from '../api'
import { duration, money, number } from '../strings/format'
import type { Strings } from '../strings/zh'

export type Figure = { key: string; words: string; includes(result: CountedResult): boolean }

const OUTCOMES: ResultOutcome[] = [
  'firstTry',
  'revised',
  'reverted',
  'discarded',
  'failed',
  'cancelled',
  'nothingToLand',
]

const isLanded = ({ outcome }: CountedResult) => outcome === 'firstTry' || outcome === 'revised'
const isTimed = ({ waitedMs }: CountedResult) => waitedMs !== undefined
const isAny = () => true

export function counts(t: Strings, figures: Figures): Figure[] {
  const outcomes = OUTCOMES.filter(outcome => figures[outcome] > 0).map(outcome => ({
    key: outcome,
    words: `${t.stats.outcome[outcome]} ${number(t, figures[outcome])}`,
    includes: (result: CountedResult) => result.outcome === outcome,
  }))
  return [{ key: 'landed', words: `${t.stats.landed} ${number(t, figures.landed)}`, includes: isLanded }, ...outcomes]
}

export function measures(t: Strings, figures: Figures): Figure[] {
  const { results, landed, cost, routersCost, costPerLanded, medianToLandMs, waiting } = figures
  const all: Figure[] = []
  if (costPerLanded) {
    all.push({ key: 'perLanded', words: t.stats.perLanded(money(t, costPerLanded), landed), includes: isAny })
  }
  if (cost) {
    const share = routersCost ? t.stats.routers(money(t, routersCost)) : ''
    all.push({ key: 'cost', words: t.stats.cost(money(t, cost), results) + share, includes: isAny })
  }
  if (medianToLandMs !== undefined) {
    all.push({ key: 'toLand', words: t.stats.toLand(duration(t, medianToLandMs), landed), includes: isLanded })
  }
  if (waiting) {
    const words = t.stats.waiting(duration(t, waiting.waitedMs), duration(t, waiting.toLandMs), waiting.results, landed)
    all.push({ key: 'waiting', words, includes: isTimed })
  } else if (landed > 0) {
    all.push({ key: 'waiting', words: t.stats.waitingUnknown(landed), includes: isLanded })
  }
  return all
}
