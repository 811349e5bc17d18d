// Whose a Session is, with the headers of Harness 0.2.1 and with later ones, in which a fork has no parent.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Sessions } from '../../crates/app/plugin/shim/sessions.js'
import { log, message } from './events.mjs'

const CLONE = '/state/agent/t-1'
const REVIEWER = 'worker-review-t-1-1'
const FORK = { isSeeded: true, cwd: CLONE }

/** `stored` has the Sessions that are not loaded. */
function harness(stored = {}) {
  const loaded = new Map()
  const ctx = {
    on() {},
    agents: { get: id => loaded.get(id) },
    sessionQuery: { readSession: async id => stored[id] },
    workspaceRegistry: { archivedSessionIds: [] },
    permissionPresets: { set() {} },
    sessions: { flush() {} },
    get() {},
  }
  const boxes = { ticketAt: path => (path === CLONE ? 't-1' : undefined), renew: () => ({ variables: {} }) }
  const welcome = { report_tools: [], worker_prefix: 'worker-' }
  const sessions = new Sessions(ctx, { open: new Set() }, boxes, welcome, () => {})
  const load = (id, header, events = []) => {
    const session = { header, inheritedEventCount: 0, snapshotEvents: from => log(events).slice(from) }
    const steer = data => events.push({ type: 'user/message', data })
    loaded.set(id, { id, session, steer, inbox: { remove() {} } })
    return loaded.get(id)
  }
  return { sessions, load }
}

test('a fork with no parent belongs to the Session whose log it has, and so do its subagents', async () => {
  const events = []
  const { sessions, load } = harness({ unloaded: { session: FORK, events } })
  const reviewer = load(REVIEWER, { cwd: CLONE }, events)
  await sessions.promptWorker({ worker: { session: REVIEWER }, prompt: { id: 'p-1', text: 'Review it' } })
  assert.deepEqual(await sessions.ancestors(reviewer), [])
  assert.deepEqual(await sessions.ancestors(load('fork', FORK, events)), [REVIEWER])
  for (const parentSession of ['fork', 'unloaded']) {
    const subagent = load('subagent', { origin: 'subagent', parentSession, cwd: CLONE })
    assert.deepEqual(await sessions.ancestors(subagent), [parentSession, REVIEWER])
  }
})

for (const [name, header, ancestors] of [
  ["a fork whose log names nobody belongs to the Ticket's worker", FORK, ['worker-t-1']],
  ['a parent in the header counts', { ...FORK, parentSession: REVIEWER }, [REVIEWER]],
  ["a fork of a chat elsewhere is the operator's own", { isSeeded: true, cwd: '/home/ann' }, []],
  ["a new chat in a Ticket's directory is the operator's own", { cwd: CLONE }, []],
]) {
  test(name, async () => {
    const { sessions, load } = harness()
    assert.deepEqual(await sessions.ancestors(load('chat', header, [message('concierge', 'p-1')])), ancestors)
  })
}
