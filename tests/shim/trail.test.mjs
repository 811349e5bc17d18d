// The fold over a Session's log. Each row gives a log, and how its facts differ from those of an empty one.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Trail } from '../../crates/app/plugin/shim/trail.js'
import { answer, call, compaction, end, log, message, result, retry, start, step } from './events.mjs'

const REPORT = 'superagent_report'
const EMPTY = {
  read: [],
  lastRead: null,
  ended: null,
  answered: false,
  operatorTurn: false,
  work: 0,
  repeats: 0,
  inFlight: [],
  tokens: { input: 0, output: 0, cacheRead: 0 },
}

const facts = ({ read, lastRead, ended, answered, operatorTurn, work, repeats, calls, tokens }) => ({
  read: [...read],
  lastRead,
  ended,
  answered,
  operatorTurn,
  work,
  repeats,
  tokens,
  inFlight: [...calls].map(([id, { name }]) => `${id} ${name}`),
})

const ours = id => message('concierge', id)
const hasRead = (...ids) => ({ read: ids, lastRead: ids.at(-1) })
const endedAs = (reason, turn = 1) => ({ ended: { turn, reason } })
const bash = (id, command, output) => [call(id, 'bash', { description: 'Look', command }), result(id, output)]
const report = (id, summary) => [
  call(id, REPORT, { ticket_id: 't-1', summary }),
  result(id, `{"ok": true, "at": "${id}"}`),
]

const COMPLETED = { kind: 'completed' }
const STOPPED = { kind: 'aborted', reason: { kind: 'user' } }
const LIMITED = {
  kind: 'error',
  error: { message: 'Slow down', code: 'RATE_LIMIT', status: 429, providerRetryAfterMs: 30_000 },
}
const USAGE = { inputTokens: 11, outputTokens: 7, cacheReadTokens: 3, totalTokens: 21 }

const ROWS = [
  ['an empty log', [], {}],
  ['other events say nothing', [step('start'), retry(LIMITED.error), step('end')], {}],

  ['our messages are read in order', [start(), ours('a'), ours('b')], hasRead('a', 'b')],
  [
    'a completed turn answers our message',
    [start(), ours('a'), end()],
    { ...hasRead('a'), ...endedAs(COMPLETED), answered: true },
  ],
  ...[STOPPED, LIMITED, { kind: 'interrupted' }, { kind: 'max-tokens' }, { kind: 'blocked' }].map(reason => [
    `a turn that ends as ${reason.kind} answers nothing, and its reason is kept whole`,
    [start(), ours('a'), end(reason)],
    { ...hasRead('a'), ...endedAs(reason) },
  ]),
  ['our next message forgets the earlier end', [start(), ours('a'), end(), start(2), ours('b')], hasRead('a', 'b')],
  [
    'an answer outlasts a later turn that fails',
    [start(), ours('a'), end(), start(2), message('subagent-settled', 's'), end(LIMITED, 2)],
    { ...hasRead('a'), ...endedAs(LIMITED, 2), answered: true },
  ],

  ['what the operator types makes the turn theirs', [start(), message('user', 'u')], { operatorTurn: true }],
  ['context does not', [start(), message('runtime-context', 'r'), message('time-context', 't')], {}],
  [
    'later messages leave it theirs',
    [start(), message('user', 'u'), message('time-context', 't'), ours('a')],
    { ...hasRead('a'), operatorTurn: true },
  ],
  ['the next turn is not theirs', [start(), message('user', 'u'), end(), start(2), ours('a')], hasRead('a')],

  ['tokens add up', [answer(USAGE), answer(USAGE)], { tokens: { input: 22, output: 14, cacheRead: 6 } }],
  [
    'writing the cache counts as input',
    [answer({ inputTokens: 1, outputTokens: 2, cacheWriteTokens: 40, totalTokens: 43 })],
    { tokens: { input: 41, output: 2, cacheRead: 0 } },
  ],
  [
    'compaction costs tokens too',
    [answer(USAGE), compaction(USAGE), compaction(undefined)],
    { tokens: { input: 22, output: 14, cacheRead: 6 } },
  ],
  ['an answer with no usage costs nothing', [answer(undefined)], {}],
  [
    'a fork pays only for its own answers',
    [ours('a'), answer(USAGE), answer(USAGE)],
    { ...hasRead('a'), tokens: { input: 11, output: 7, cacheRead: 3 } },
    2,
  ],

  ['calls are in flight, oldest first', [call('1', 'bash'), call('2', 'write')], { inFlight: ['1 bash', '2 write'] }],
  [
    'a result lands its own call, and is work',
    [call('1', 'bash'), call('2', 'write'), result('2', 'ok')],
    { inFlight: ['1 bash'], work: 1, repeats: 1 },
  ],
  ['the end of a turn leaves none in flight', [start(), call('1', 'bash'), end(STOPPED)], endedAs(STOPPED)],
  ['a result whose call is unknown is work', [result('1', 'ok')], { work: 1, repeats: 1 }],
  ['a report is no work', [report('1', 'Begun')], { repeats: 1 }],

  [
    'the same call with the same result repeats',
    [bash('1', 'ls', 'a'), bash('2', 'ls', 'a'), bash('3', 'ls', 'a')],
    { work: 3, repeats: 3 },
  ],
  [
    'another result starts the count again',
    [bash('1', 'ls', 'a'), bash('2', 'ls', 'a'), bash('3', 'ls', 'b')],
    { work: 3, repeats: 1 },
  ],
  ['so do other arguments', [bash('1', 'ls', 'a'), bash('2', 'ls .', 'a')], { work: 2, repeats: 1 }],
  [
    'so does another tool',
    [call('1', 'read'), result('1', 'a'), call('2', 'write'), result('2', 'a')],
    { work: 2, repeats: 1 },
  ],
  [
    'another call in flight ends the run',
    [bash('1', 'ls', 'a'), bash('2', 'ls', 'a'), call('3', 'write')],
    { work: 2, inFlight: ['3 write'] },
  ],
  [
    'the same call in flight does not',
    [bash('1', 'ls', 'a'), bash('2', 'ls', 'a'), bash('3', 'ls', 'a')[0]],
    { work: 2, repeats: 2, inFlight: ['3 bash'] },
  ],
  ['the same report repeats, whatever its result', [report('1', 'Busy'), report('2', 'Busy')], { repeats: 2 }],
  [
    'the same report beside each call hides no loop',
    ['1', '2', '3'].flatMap(id => [report(`r${id}`, 'Busy'), bash(id, 'ls', 'a')]),
    { work: 3, repeats: 3 },
  ],
  [
    'a new one starts the count again',
    ['1', '2', '3'].flatMap(id => [report(`r${id}`, `Look ${id}`), bash(id, 'ls', 'a')]),
    { work: 3, repeats: 1 },
  ],
  [
    'reports with no more calls between them repeat',
    [report('1', 'Busy'), bash('2', 'ls', 'a'), ...['3', '4', '5'].map(id => report(id, 'Busy'))],
    { work: 1, repeats: 2 },
  ],
  ['another report does not', [report('1', 'Busy'), report('2', 'Nearly done')], { repeats: 1 }],
]

for (const [name, rows, differences, inherited = 0] of ROWS) {
  test(name, () => {
    const events = log(rows)
    // The shim folds a live log piece by piece, so no cut may change the facts.
    for (let cut = 0; cut <= events.length; cut++) {
      const trail = new Trail([REPORT]).extend(events.slice(0, cut), inherited)
      trail.extend(events.slice(trail.length), inherited)
      assert.deepEqual(facts(trail), { ...EMPTY, ...differences }, `cut at ${cut}`)
    }
  })
}

test('what the operator attaches waits for a turn that does not fail', () => {
  const attach = (kind, name) => {
    const event = message(kind, name)
    return {
      ...event,
      data: { ...event.data, content: [{ type: 'file', attachment: { attachmentId: 'sha256:0', name, bytes: 1 } }] },
    }
  }
  const waiting = (...events) => {
    const { attached, passed } = new Trail([REPORT]).extend(log(events), 0)
    return attached.slice(passed).map(({ attachment }) => attachment.name)
  }
  assert.deepEqual(waiting(start(), attach('user', 'a'), attach('subagent-settled', 'b')), ['a'])
  assert.deepEqual(waiting(start(), attach('user', 'a'), end(LIMITED), start(2), attach('user', 'b')), ['a', 'b'])
  for (const reason of [COMPLETED, STOPPED])
    assert.deepEqual(waiting(start(), attach('user', 'a'), end(reason), start(2)), [])
})

test('a report is whatever the engine names', () => {
  assert.equal(
    new Trail(['bash']).extend(log([bash('1', 'ls', 'a'), bash('2', 'ls', 'b'), report('3', 'Begun')]), 0).work,
    1,
  )
})

test('the model is that of the latest answer or summary', () => {
  const [pro, flash] = ['pro', 'org/flash'].map(model => ({ provider: 'acme', model }))
  const after = (...events) => new Trail([]).extend(log(events), 0).model
  assert.deepEqual(
    [after(), after(answer(USAGE, pro), answer(USAGE)), after(answer(USAGE, pro), compaction(USAGE, flash))],
    [null, 'acme/pro', 'acme/org/flash'],
  )
})
