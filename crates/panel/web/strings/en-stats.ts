// The words for what the work is worth, in English.

import { some } from './en-codes'
import type { zhStats } from './zh-stats'

export const enStats: typeof zhStats = {
  title: 'What it is worth',
  period: 'Period',
  groupBy: 'Groups',
  ungrouped: 'No groups',
  by: { model: 'By model', project: 'By project', source: 'By Source' },
  nameless: { model: 'No model recorded', project: 'No project', source: 'You and your schedules' },
  total: 'All results',
  empty: 'No result has ended in this period.',
  landed: 'Landed',
  outcome: {
    firstTry: 'At the first try',
    revised: 'After revision',
    reverted: 'Reverted',
    discarded: 'Discarded',
    failed: 'Failed',
    cancelled: 'Cancelled',
    nothingToLand: 'Nothing to land',
  },
  cost: (cost, results) => `Cost of ${some(results, 'result')}: ${cost}`,
  routers: cost => ` (Routers' share: ${cost})`,
  perLanded: (cost, landed) => `Cost for each landed change: ${cost} (${landed} landed)`,
  toLand: (time, landed) => `Median time from ask to landing: ${time} (${landed} landed)`,
  waiting: (waited, whole, known, landed) =>
    `Waiting for you: ${waited} of ${whole} in all (known for ${known} of ${landed} landed)`,
  waitingUnknown: landed => `Waiting for you: known for 0 of ${landed} landed`,
  took: time => `took ${time}`,
  waited: time => `waited ${time} for you`,
}
