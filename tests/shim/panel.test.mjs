// Which of the panel's routes the shim opens, before and after the handshake.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Panel } from '../../crates/app/plugin/shim/panel.js'
import { Trouble } from '../../crates/app/plugin/shim/troubles.js'

const ROOT = '/api/concierge/panel'

/** Like the Harness, it refuses a second route at one path. */
function harness() {
  const routes = new Map()
  const register = route => {
    assert.ok(!routes.has(route.path), `${route.path} is taken`)
    routes.set(route.path, route)
  }
  const ctx = { inject: (_, then) => then({ effect: start => start(), connection: { fetch: { register } } }) }
  const ask = (method, path, body) => {
    assert.deepEqual(routes.get(path)?.methods, [method], path)
    return routes.get(path).fetch(new Request(`http://localhost${path}`, { method, body }))
  }
  return { ctx, ask, open: engine => new Panel(ctx, engine) }
}

test('the released routes say why no engine has ever answered', async () => {
  const { ask, open } = harness()
  open({ trouble: new Trouble('engineEnded', '3') })
  for (const [method, path] of [
    ['GET', ROOT],
    ['GET', `${ROOT}/ticket`],
    ['POST', `${ROOT}/action`],
  ]) {
    const response = await ask(method, path)
    assert.equal(response.status, 500)
    assert.deepEqual((await response.json()).error, {
      code: 'concierge/panel-failed',
      cause: 'stopped',
      message: 'the engine ended (3) and will be started again',
      wording: { code: 'engineEnded', args: ['3'] },
    })
  }
})

test('the handshake adds routes and sets the longest body', async () => {
  const { ctx, ask, open } = harness()
  const panel = open({ call: async (_, { url }) => ({ status: 200, headers: [], body: url }) })
  panel.open(ctx, {
    routes: [
      { method: 'GET', path: ROOT },
      { method: 'POST', path: `${ROOT}/new` },
    ],
    body_bytes: 3,
  })
  assert.equal(await (await ask('POST', `${ROOT}/new`, 'abc')).text(), `${ROOT}/new`)
  assert.equal((await ask('POST', `${ROOT}/new`, 'abcd')).status, 413)
})
