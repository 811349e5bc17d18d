import assert from 'node:assert/strict'
import { test } from 'node:test'
import { keepPostsFromModel, post } from '../../crates/app/plugin/shim/posts.js'
import { Trail } from '../../crates/app/plugin/shim/trail.js'

const typed = { id: 'typed', content: [{ type: 'text', text: 'Any news?' }], source: { kind: 'user' } }
const notice = number => ({
  id: `notice-${number}`,
  text: JSON.stringify({ kind: 'worker_report', ticket_id: `t-${number}`, state: 'done', summary: 'A long report' }),
})

function router() {
  const trail = new Trail([])
  const log = (type, data) => trail.extend([{ type, data }], 0)
  const inject = message => log('agent/inbox/spliced', { inserted: [message] })
  const woken = []
  const followup = message => {
    woken.push(message)
    inject(message)
    log('turn/start', { turn: 1 })
  }
  const agent = { status: 'idle', inject, followup, inbox: { remove() {} } }
  let hook
  keepPostsFromModel({ on: (_, listener) => (hook = listener) }, () => trail)
  const step = messages => hook({ agent, messages }, async () => ({ kind: 'enter', messages }))
  return { trail, agent, woken, log, step }
}

test('a post is logged once, and reaches no model even from the inbox', async () => {
  const { trail, agent, woken, step } = router()
  for (const number of [1, 1, 2]) post(agent, trail, notice(number))
  assert.deepEqual([trail.untold.count, woken.length], [2, 1])
  assert.deepEqual(await step(woken), { kind: 'reject' })
  assert.ok(!(await step([...woken, typed])).messages.includes(woken[0]))
})

test('thousands of posts become one short list, which the model gets once', async () => {
  const { trail, agent, log, step } = router()
  for (let number = 1; number <= 5000; number++) post(agent, trail, notice(number))
  const [digest, ...rest] = (await step([typed])).messages
  assert.deepEqual(rest, [typed])
  assert.match(digest.content[0].text, /\(5000\).*: t-4981 done, .* t-5000 done\./)
  assert.ok(digest.content[0].text.length < 600)
  log('user/message', digest)
  assert.deepEqual((await step([typed])).messages, [typed])
})
