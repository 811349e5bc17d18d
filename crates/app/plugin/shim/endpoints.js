// The Sources' endpoints on the Harness's own port. The Harness limits nothing here, so this bounds size, time and number.

import { reason } from './engine.js'

/** Held until the engine has named the endpoints. */
const USUAL_ROOT = '/concierge'
const BODY_PATIENCE_MS = 10_000
/** What may be in memory at once. The rest is told to come again. */
const AT_ONCE = { requests: 512, bytes: 16_000_000 }

/** @typedef {import('node:http').IncomingMessage} Incoming */
/** @typedef {import('node:http').ServerResponse} Outgoing */

export class Endpoints {
  /** @type {Map<string, Harness.Off>} */ #routes = new Map()
  /** @type {PromiseWithResolvers<Harness.WebServer>} */ #server = Promise.withResolvers()
  #held = { requests: 0, bytes: 0 }
  #bodyBytes = 0
  #engine

  /** @param {Harness.Context} ctx @param {import('./engine.js').Engine} engine */
  constructor(ctx, engine) {
    this.#engine = engine
    ctx.inject(['webServer'], ({ webServer }) => {
      // The Harness answers 405 on a path with no route, which a sender takes as final.
      this.#open(webServer, USUAL_ROOT)
      this.#server.resolve(webServer)
    })
    ctx.effect(() => () => this.#routes.forEach(close => close()))
  }

  /** @param {Wire.Listen} params */
  async listen({ paths, body_bytes }) {
    const server = await this.#server.promise
    this.#bodyBytes = body_bytes
    for (const [path, close] of this.#routes) if (!paths.includes(path) && this.#routes.delete(path)) close()
    const refused = []
    for (const path of paths) {
      try {
        if (!this.#routes.has(path)) this.#open(server, path)
      } catch (error) {
        refused.push(reason(error))
      }
    }
    if (refused.length > 0) throw new Error(refused.join('; '))
  }

  /** @param {Harness.WebServer} server @param {string} path */
  #open(server, path) {
    // A sender has its Source's secret and no login. From Harness 0.2.2-rc.2, a route needs a login unless it says this.
    this.#routes.set(
      path,
      server.register({ kind: 'prefix', path, auth: 'anonymous', handler: (req, res) => this.#take(req, res) }),
    )
  }

  /** @param {Incoming} req @param {Outgoing} res */
  #take(req, res) {
    /** @type {Buffer[]} */
    const chunks = []
    let [size, isReading, isHeld] = [0, true, true]
    const release = () => {
      clearTimeout(timer)
      if (isHeld) this.#held = { requests: this.#held.requests - 1, bytes: this.#held.bytes - size }
      isReading = isHeld = false
    }
    /** @param {number} status @param {string} error @param {string} detail */
    const refuse = (status, error, detail) => {
      release()
      const more = status === 503 ? { 'retry-after': '5' } : {}
      res.writeHead(status, { 'content-type': 'application/json; charset=utf-8', 'cache-control': 'no-store', ...more })
      res.end(JSON.stringify({ error, detail }))
      // Closing at once could lose the answer, so the rest of the body is thrown away for a moment.
      if (!req.complete) setTimeout(() => req.complete || req.destroy(), 1000).unref()
    }
    const tooLarge = () => refuse(413, 'bad-body', `the limit is ${this.#bodyBytes} bytes`)
    const busy = () => refuse(503, 'busy', 'too many requests are under way; send it again')
    const timer = setTimeout(
      () => refuse(408, 'bad-body', `the body took more than ${BODY_PATIENCE_MS} ms`),
      BODY_PATIENCE_MS,
    )
    req.on('error', () => isReading && release())
    req.on('data', (/** @type {Buffer} */ chunk) => {
      if (!isReading) return
      chunks.push(chunk)
      size += chunk.length
      this.#held.bytes += chunk.length
      if (size > this.#bodyBytes) tooLarge()
      else if (this.#held.bytes > AT_ONCE.bytes) busy()
    })
    req.on('end', () => {
      if (!isReading) return
      isReading = false
      clearTimeout(timer)
      this.#forward(req, res, Buffer.concat(chunks)).then(release, () =>
        refuse(503, 'intake-failed', 'the engine is not running; send it again'),
      )
    })
    if (++this.#held.requests > AT_ONCE.requests) busy()
    else if (this.#bodyBytes === 0) refuse(503, 'intake-failed', 'the engine has not started; send it again')
    else if (Number(req.headers['content-length']) > this.#bodyBytes) tooLarge()
  }

  /** @param {Incoming} req @param {Outgoing} res @param {Buffer} body */
  async #forward(req, res, body) {
    /** @type {Wire.HttpRequest['headers']} */
    const headers = Object.entries(req.headers).map(([name, value]) => [name, String(value)])
    const request = {
      method: req.method ?? '',
      url: new URL(req.url ?? '/', 'http://localhost').pathname,
      headers,
      body: body.toString('base64'),
    }
    const response = await this.#engine.call('endpoint', request)
    res.writeHead(response.status, response.headers.flat()).end(response.body)
  }
}
