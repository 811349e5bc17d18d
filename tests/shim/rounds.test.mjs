import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Rounds } from '../../crates/app/plugin/shim/rounds.js'

test("the engine's commands in a Ticket's directory end with the round of each of its workers", () => {
  const rounds = new Rounds('run', { worker_prefix: 'worker-', successor_prefix: 'worker-next-' })
  const mark = rounds.markFor('/state/agent/t-12').DSH_CONCIERGE_ROUND
  const endsThem = session => rounds.marksOf(session).some(each => mark === `run/${each}`)
  const sessions = ['worker-t-12', 'worker-next-t-12-1', 'worker-next-t-1-2', 'worker-review-t-12-1']
  assert.deepEqual(sessions.map(endsThem), [true, true, false, false])
})
