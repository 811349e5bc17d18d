// The engine's process: started as a child, started again when it dies, and ended by closing its input.

import { spawn } from 'node:child_process'
import { setTimeout as delay } from 'node:timers/promises'
import { binary } from './binary.js'
import { Peer } from './peer.js'
import { Trouble } from './troubles.js'

const RESTART_MS = { first: 100, longest: 30_000 }
/** How often an engine whose file is gone, or cannot be run, is looked for. */
const LOOK_AGAIN_MS = 1000
/** How long a call waits for an engine that is restarting. */
const CALL_PATIENCE_MS = 10_000
/** The Harness gives a plugin five seconds to go. */
const EXIT_PATIENCE_MS = 2000
/** Elsewhere the engine leads a process group, so that what it started, such as a stuck `git fetch`, ends with it. */
const IS_WINDOWS = process.platform === 'win32'

/** @typedef {{ [M in keyof Wire.ToShim]: (params: Wire.ToShim[M]['params']) => Promise<Wire.ToShim[M]['answer']> }} Handlers */
/** @typedef {'say' | 'lease_renewed' | 'listen' | 'panel_changed'} Early The requests that need not wait for the Harness to boot. */
/** @typedef {Record<string, (params: any) => Promise<unknown>>} ByMethod */

/** @param {string} text */
export const say = text => console.log(`dsh-concierge: ${text}`)

/** @param {unknown} error */
export const reason = error => (error instanceof Error ? error.message : String(error))

/** Waits for the promise, or until the time is up. @param {Promise<unknown>} promise @param {number} ms */
export async function atMost(promise, ms) {
  const timer = new AbortController()
  await Promise.race([promise, delay(ms, null, { signal: timer.signal })]).finally(() => timer.abort())
}

/** Our processes read tokens and settings from the environment, but have no use for the model's key. */
export function environmentOfChildren() {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.toUpperCase().startsWith('DEEPSEEK_')))
}

/** @param {number} leader */
function endGroup(leader) {
  try {
    process.kill(-leader, 'SIGKILL')
  } catch {
    // The group is empty, as it usually is.
  }
}

export class Engine {
  /** @type {Peer<Wire.ToEngine> | undefined} */ #peer
  /** @type {PromiseWithResolvers<void>} */ #up = Promise.withResolvers()
  /** @type {PromiseWithResolvers<ByMethod>} */ #handlers = Promise.withResolvers()
  /** @type {Map<Wire.Condition, Wire.Problem | null>} */ #conditions = new Map()
  /** @type {() => Promise<void>} */ #end = async () => {}
  /** @type {ByMethod} */ #early = {}
  /** These run each time that an engine has ended. @type {(() => void)[]} */
  onEnd = []
  /** Why there is no engine, while there is none. @type {unknown} */
  trouble
  onTrouble = () => {}
  #stopped = false
  #restartMs = RESTART_MS.first
  /** @type {Promise<void> | undefined} */ #installed
  #hello
  #install

  /** @param {Wire.Hello} hello @param {(welcome: Wire.Welcome) => Promise<void>} install Runs once, for the first engine that answers. */
  constructor(hello, install) {
    this.#hello = hello
    this.#install = install
  }

  async start() {
    const child = this.#spawn()
    child.on('exit', () => child.pid && !IS_WINDOWS && endGroup(child.pid))
    /** @type {Peer<Wire.ToEngine>} */
    const peer = new Peer(child.stdout, child.stdin, (method, params) => this.#answer(method, params))
    const startedAt = Date.now()
    child.on('error', error => say(`the engine could not be run: ${error.message}`))
    const closed = new Promise(resolve => child.on('close', (code, signal) => resolve(signal ?? code)))
    void closed.then(cause => this.#restart(peer, cause, Date.now() - startedAt))
    this.#end = async () => {
      child.stdin.end()
      await atMost(closed, EXIT_PATIENCE_MS)
      child.kill('SIGKILL')
      await closed
    }
    const welcome = await peer.call('hello', this.#hello)
    welcome.messages.forEach(say)
    this.#peer = peer
    this.#setTrouble(undefined)
    this.#up.resolve()
    for (const [condition, problem] of this.#conditions) this.reportCondition(condition, problem)
    await (this.#installed ??= this.#install(welcome))
  }

  async stop() {
    this.#stopped = true
    await this.#end()
  }

  /** With no process, nothing would end and cause the next start, so a failure here plans that itself. */
  #spawn() {
    try {
      return spawn(binary(), ['serve'], {
        env: environmentOfChildren(),
        stdio: ['pipe', 'pipe', 'inherit'],
        windowsHide: true,
        detached: !IS_WINDOWS,
      })
    } catch (error) {
      this.#setTrouble(error)
      void this.#startAfter(LOOK_AGAIN_MS)
      throw error
    }
  }

  /** @param {number} ms */
  async #startAfter(ms) {
    await delay(ms, null, { ref: false })
    if (this.#stopped) return
    const known = reason(this.trouble)
    await this.start().catch(error => reason(error) === known || say(reason(error)))
  }

  /** @param {unknown} trouble */
  #setTrouble(trouble) {
    this.trouble = trouble
    this.onTrouble()
  }

  /** Call it before `start`. @param {Pick<Handlers, Early>} handlers */
  serveEarly(handlers) {
    this.#early = handlers
  }

  /** Until this is called, the engine's other requests wait. @param {Omit<Handlers, Early>} handlers */
  serve(handlers) {
    this.#handlers.resolve(handlers)
  }

  /** @template {keyof Wire.ToEngine} M @param {M} method @param {Wire.ToEngine[M]['params']} params */
  async call(method, params) {
    if (!this.#peer && !this.#stopped) await atMost(this.#up.promise, CALL_PATIENCE_MS)
    if (!this.#peer) throw new Trouble('engineNotRunning')
    return this.#peer.call(method, params)
  }

  /** @template {keyof Wire.ToEngine} M @param {M} method @param {Wire.ToEngine[M]['params']} params */
  tell(method, params) {
    this.#peer?.tell(method, params)
  }

  /** Each new engine is told again. @param {Wire.Condition} condition @param {Wire.Problem | null} problem */
  reportCondition(condition, problem) {
    this.#conditions.set(condition, problem)
    this.tell('condition', { condition, problem })
  }

  /** If this is news, the engine is ended, and the next refuses to work. Returns whether it is. @param {string[]} missing */
  reportMissing(missing) {
    const known = this.#hello.missing
    if (missing.every(name => known.includes(name))) return false
    this.#hello = { ...this.#hello, missing: [...new Set([...known, ...missing])] }
    void this.#end()
    return true
  }

  /** @param {string} method @param {unknown} params */
  async #answer(method, params) {
    const handler = this.#early[method] ?? (await this.#handlers.promise)[method]
    if (!handler) throw new Error(`the shim has no method ${method}; restart the Harness after an upgrade`)
    return handler(params)
  }

  /** @param {Peer<Wire.ToEngine>} peer @param {unknown} cause @param {number} livedMs */
  async #restart(peer, cause, livedMs) {
    if (this.#peer) this.#up = Promise.withResolvers()
    this.#peer = undefined
    for (const listener of this.onEnd) listener()
    peer.fail(new Trouble('engineStoppedInCall'))
    if (this.#stopped) return
    this.#restartMs =
      livedMs > RESTART_MS.longest ? RESTART_MS.first : Math.min(this.#restartMs * 2, RESTART_MS.longest)
    const trouble = new Trouble('engineEnded', String(cause))
    say(trouble.message)
    this.#setTrouble(trouble)
    await this.#startAfter(this.#restartMs)
  }
}
