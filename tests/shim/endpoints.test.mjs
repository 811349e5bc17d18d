// The routes on which Sources take events.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Endpoints } from '../../crates/app/plugin/shim/endpoints.js'

// The Harness's own Node has this, and Node 20, which may run these tests, does not.
Promise.withResolvers ??= () => {
  const made = {}
  made.promise = new Promise(resolve => (made.resolve = resolve))
  return made
}

test('each route asks for no login, since a sender has none', async () => {
  const routes = []
  const webServer = { register: route => (routes.push(route), () => {}) }
  const endpoints = new Endpoints({ inject: (_, then) => then({ webServer }), effect: () => {} }, {})
  await endpoints.listen({ paths: ['/hooks/ops'], body_bytes: 1 })
  assert.deepEqual(
    routes.map(({ path, auth }) => [path, auth]),
    [
      ['/concierge', 'anonymous'],
      ['/hooks/ops', 'anonymous'],
    ],
  )
})
