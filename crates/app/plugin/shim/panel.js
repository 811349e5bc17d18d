// The panel's routes, behind the Harness's login, and the stream that tells an open page when to ask again.

import { reason } from './engine.js'
import { Trouble } from './troubles.js'
import { isUpload, withUpload } from './upload.js'

const ROOT = '/api/concierge/panel'
/** These are promised to say why no engine has answered, so they cannot wait for one. A new route goes in the engine's table only. */
const WITHOUT_ENGINE = {
  routes: [
    { method: 'GET', path: ROOT },
    { method: 'GET', path: `${ROOT}/ticket` },
    { method: 'POST', path: `${ROOT}/action` },
  ],
  body_bytes: 1_000_000,
}
/** However much happens, a page is told no more often than this. */
const REST_MS = 500
const CHANGED = new TextEncoder().encode('data: changed\n\n')
const NO_STORE = { 'cache-control': 'no-store' }

/** @param {number} status @param {string} code @param {string} cause @param {unknown} error */
function failure(status, code, cause, error) {
  const wording = error instanceof Trouble ? error.wording : undefined
  return Response.json(
    { ok: false, error: { code, cause, message: reason(error), wording } },
    { status, headers: NO_STORE },
  )
}

/** @param {Harness.Context} ctx @param {Wire.Route} where @param {(request: Request) => Promise<Response>} fetch */
function route(ctx, { method, path }, fetch) {
  ctx.inject(['connection'], scope => {
    scope.effect(() => scope.connection.fetch.register({ path, methods: [method], requestBody: 'buffered', fetch }))
  })
}

export class Panel {
  /** @type {Set<ReadableStreamDefaultController<Uint8Array>>} */ #streams = new Set()
  /** @type {Set<string>} */ #openPaths = new Set()
  #isResting = false
  #isStale = false
  #bodyBytes = 0
  #engine

  /** @param {Harness.Context} ctx @param {import('./engine.js').Engine} engine */
  constructor(ctx, engine) {
    this.#engine = engine
    this.open(ctx, WITHOUT_ENGINE)
    route(ctx, { method: 'GET', path: `${ROOT}/stream` }, async request => this.#stream(request))
    // An open page learns from this that the Harness was restarted.
    route(ctx, { method: 'GET', path: `${ROOT}/boot` }, async () =>
      Response.json(performance.timeOrigin, { headers: NO_STORE }),
    )
    ctx.inject(
      ['connection'],
      scope => void scope.effect(() => () => this.#streams.forEach(stream => this.#close(stream))),
    )
  }

  /** @param {Harness.Context} ctx @param {Wire.PanelRoutes} panel */
  open(ctx, { routes, body_bytes }) {
    this.#bodyBytes = body_bytes
    for (const each of routes) {
      if (!this.#openPaths.has(each.path)) route(ctx, each, request => this.#forward(request))
      this.#openPaths.add(each.path)
    }
  }

  /** What a worker is doing changes with no commit. @param {Harness.Context} ctx @param {string} prefix */
  followWorkers(ctx, prefix) {
    ctx.on('agent/status', ({ agent }) => void (agent.id.startsWith(prefix) && this.changed()))
    ctx.on(
      'session/event',
      ({ id }, { type }) => void (type.startsWith('tool/') && id.startsWith(prefix) && this.changed()),
    )
  }

  changed() {
    this.#isStale = this.#isResting
    if (this.#isResting || this.#streams.size === 0) return
    // A page that has not read the last word needs no second one.
    for (const stream of this.#streams) if ((stream.desiredSize ?? 0) > 0) stream.enqueue(CHANGED)
    this.#isResting = true
    setTimeout(() => {
      this.#isResting = false
      if (this.#isStale) this.changed()
    }, REST_MS).unref()
  }

  /** @param {Request} request */
  #stream({ signal }) {
    /** @type {ReadableStreamDefaultController<Uint8Array>} */
    let own
    const body = new ReadableStream({
      start: stream => {
        this.#streams.add((own = stream))
        // The headers leave with the first chunk, and the page may have missed a change while it connected.
        stream.enqueue(CHANGED)
        // The Harness aborts the request when the page goes, and does not cancel the stream.
        if (signal.aborted) this.#close(stream)
        else signal.addEventListener('abort', () => this.#close(stream))
      },
      cancel: () => void this.#streams.delete(own),
    })
    return new Response(body, { headers: { 'content-type': 'text/event-stream', ...NO_STORE } })
  }

  /** @param {ReadableStreamDefaultController<Uint8Array>} stream */
  #close(stream) {
    if (this.#streams.delete(stream)) stream.close()
  }

  /** @param {Request} request */
  async #forward(request) {
    try {
      if (isUpload(request))
        return await withUpload(request, json => this.#call(request, 'application/json', Buffer.from(json)))
      return await this.#call(
        request,
        request.headers.get('content-type') ?? '',
        Buffer.from(await request.arrayBuffer()),
      )
    } catch (error) {
      return failure(500, 'concierge/panel-failed', 'stopped', error)
    }
  }

  /** @param {Request} request @param {string} type @param {Buffer} body */
  async #call({ method, url }, type, body) {
    if (body.length > this.#bodyBytes)
      return failure(413, 'concierge/bad-request', 'bad-request', new Trouble('bodyTooLarge', String(this.#bodyBytes)))
    // A page would rather be told than wait for the next engine.
    if (this.#engine.trouble) throw this.#engine.trouble
    const { pathname, search } = new URL(url)
    // The login's cookie stays here.
    const response = await this.#engine.call('panel', {
      method,
      url: pathname + search,
      headers: [['content-type', type]],
      body: body.toString('base64'),
    })
    return new Response(Buffer.from(response.body, response.is_base64 ? 'base64' : 'utf8'), response)
  }
}
