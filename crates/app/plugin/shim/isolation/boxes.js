// The sandboxes of workers and of the engine's commands. The engine gives the rules, and a broker enforces them.

import { AsyncLocalStorage } from 'node:async_hooks'
import { lstatSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { relative, sep } from 'node:path'
import { isInside, real } from '../paths.js'
import { Box } from './box.js'

const IDLE_MS = { worker: 60_000, command: 2000 }
/** Where the Harness keeps an output that was too long. Nobody can list these folders, so only its reader knows the name. */
const LONG_OUTPUT = /^dsh-(spill-\w{6}\/.+|subprocess-\w{6}\/[^/]+\.log)$/

/** For one call of a file tool. With no box, the caller is not isolated. @typedef {{ box?: Box, writes?: boolean, search?: import('./broker.js').Launch }} Scope */

export class Boxes {
  /** @type {AsyncLocalStorage<Scope>} */ scope = new AsyncLocalStorage()
  /** By Ticket. @type {Map<string, Box>} */ #workers = new Map()
  /** By directory. @type {Map<string, Box>} */ #commands = new Map()
  /** The Tickets whose workers were started with full access. @type {Set<string>} */ #free = new Set()
  directory
  #ctx
  #engine

  /** @param {Harness.Context} ctx @param {import('../engine.js').Engine} engine @param {string} directory That of all workers. */
  constructor(ctx, engine, directory) {
    this.#ctx = ctx
    this.#engine = engine
    this.directory = directory
  }

  /** The Ticket whose directory this path is, or lies in. Links below that directory are not followed. @param {string} path */
  ticketAt(path) {
    const root = isInside(path, this.directory) ? this.directory : real(this.directory)
    return isInside(path, root) ? relative(root, path).split(sep)[0] : undefined
  }

  /** Call it before each prompt, since that may come from outside or follow a grant. @param {Wire.Worker} worker */
  async renew({ directory, permission }) {
    const ticket = this.ticketAt(directory)
    if (!ticket) throw new Error(`${directory} is no worker's directory`)
    this.#free[permission === 'danger-full-access' ? 'add' : 'delete'](ticket)
    const rules = await this.#rulesOf(ticket)
    this.#workerBox(ticket, rules).rules = rules
    return rules
  }

  /** @param {string} ticket */
  async ofWorker(ticket) {
    return this.#workers.get(ticket) ?? this.#workerBox(ticket, await this.#rulesOf(ticket))
  }

  /** @param {string} ticket */
  isFree(ticket) {
    return this.#free.has(ticket)
  }

  /** @param {Wire.Sandbox} rules */
  ofCommand(rules) {
    const box =
      this.#commands.get(rules.directory) ??
      this.#make(rules, IDLE_MS.command, () => this.#commands.delete(rules.directory))
    this.#commands.set(rules.directory, box)
    box.rules = this.#withHarnessClosed(rules)
    return box
  }

  /** @param {string | undefined} directory A worker's. */
  close(directory) {
    const ticket = this.ticketAt(directory ?? '') ?? ''
    this.#workers.get(ticket)?.close()
    this.#workers.delete(ticket)
    this.#free.delete(ticket)
  }

  closeAll() {
    for (const box of [...this.#workers.values(), ...this.#commands.values()]) box.close()
  }

  /** Tells the engine of a worker's refusals, and returns the words for the worker. @param {Box} box @param {import('./broker.js').Outcome | undefined} outcome */
  report(box, outcome) {
    const ticket = this.ticketAt(box.rules.directory)
    if (ticket && outcome?.denied.length) this.#engine.tell('denied', { ticket, denials: outcome.denied })
    return outcome?.words ?? undefined
  }

  /** The words with which a file is refused, if it is. @param {Box} box @param {string} path A real one. */
  async refuseFile(box, path) {
    if (isOwn(box, path) || box.also.has(path) || isLongOutput(path)) return undefined
    return this.report(box, await box.call('check_file', path))
  }

  /** @param {string} ticket */
  async #rulesOf(ticket) {
    return this.#withHarnessClosed(await this.#engine.call('sandbox', { ticket, command: null }))
  }

  /** The engine does not know the Harness's port. @param {Wire.Sandbox} rules @returns {Wire.Sandbox} */
  #withHarnessClosed(rules) {
    const port = this.#ctx.get('webServer')?.port
    return port
      ? { ...rules, network: { ...rules.network, closed: [...rules.network.closed, `localhost:${port}`] } }
      : rules
  }

  /** @param {string} ticket @param {Wire.Sandbox} rules */
  #workerBox(ticket, rules) {
    const box = this.#workers.get(ticket) ?? this.#make(rules, IDLE_MS.worker, () => {})
    this.#workers.set(ticket, box)
    return box
  }

  /** @param {Wire.Sandbox} rules @param {number} idleMs @param {() => void} onIdle */
  #make(rules, idleMs, onIdle) {
    // With no runner, a broker still judges what the file tools ask for.
    return new Box(rules, () => this.runner().catch(() => []), idleMs, onIdle)
  }

  /** The Harness's runner for a command that only reads, with its options. */
  async runner() {
    const confined = await this.#ctx.get('sandbox')?.confine(['true'], { mode: 'read-only', workspaceRoot: tmpdir() })
    return confined?.argv.slice(0, -2) ?? []
  }
}

/** @param {Box} box @param {string} path A real one. */
export const isOwn = (box, path) => isInside(path + sep, real(box.rules.directory))

/** @param {string} path A real one. */
export function isLongOutput(path) {
  return (
    LONG_OUTPUT.test(relative(real(tmpdir()), path).replaceAll(sep, '/')) &&
    Boolean(lstatSync(path, { throwIfNoEntry: false })?.isFile())
  )
}
