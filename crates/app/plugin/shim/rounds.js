// The workers that are in a round, and the mark by which their commands' processes are found when it ends.

import { execFile } from 'node:child_process'
import { basename } from 'node:path'
import { promisify } from 'node:util'
import { binary } from './binary.js'
import { reason, say } from './engine.js'

/** The engine's `leftovers.rs` looks for it. */
const MARK = 'DSH_CONCIERGE_ROUND'
const END_PATIENCE_MS = 10_000

export class Rounds {
  /** What the operator has a worker's Session run at other times is the operator's own. @type {Set<string>} */
  open = new Set()
  /** Those that have run a command. @type {Set<string>} */
  #marked = new Set()
  #run
  #workerPrefix
  #successorPrefix

  /** @param {string} run @param {Pick<Wire.Welcome, 'worker_prefix' | 'successor_prefix'>} welcome */
  constructor(run, { worker_prefix, successor_prefix }) {
    this.#run = run
    this.#workerPrefix = worker_prefix
    this.#successorPrefix = successor_prefix
  }

  /** Marks the commands of workers and of their subagents. @param {Harness.Context} ctx */
  markCommands(ctx) {
    /** @param {Harness.Agent} agent @returns {string} */
    const ownerOf = ({ id, session: { header } }) => {
      if (header.origin !== 'subagent' || !header.parentSession) return id
      const parent = ctx.agents.get(header.parentSession)
      return parent ? ownerOf(parent) : header.parentSession
    }
    ctx.effect(() =>
      ctx.shellEnv.register({
        name: 'dsh-concierge',
        variables: {
          [MARK]: {
            description:
              'Set for a worker of dsh-concierge. Processes that have it are ended when the worker is stopped.',
          },
        },
        resolve: ({ agent }) => (agent && this.open.has(ownerOf(agent)) ? this.#mark(ownerOf(agent)) : {}),
      }),
    )
  }

  /** For a command of the engine's, such as a project's `setup`. @param {string} directory A Ticket's is named by its id. */
  markFor(directory) {
    return this.#mark(this.#workerPrefix + basename(directory))
  }

  /** @param {string} directory */
  endIn(directory) {
    return this.end(this.#workerPrefix + basename(directory))
  }

  /** @param {string} session */
  async end(session) {
    this.open.delete(session)
    await Promise.all(this.marksOf(session).map(each => this.#endMarked(each)))
  }

  /**
   * The marks that end with a Session's round. The engine's commands in a Ticket's directory have the mark of its first
   * worker, even after a stronger model has taken over.
   * @param {string} session
   */
  marksOf(session) {
    if (!session.startsWith(this.#successorPrefix)) return [session]
    return [session, this.#workerPrefix + session.slice(this.#successorPrefix.length, session.lastIndexOf('-'))]
  }

  /** In a process of its own, because a worker must also be stopped while there is no engine. @param {string} session */
  async #endMarked(session) {
    if (!this.#marked.delete(session)) return
    try {
      await promisify(execFile)(binary(), ['end-commands', `${this.#run}/${session}`], {
        timeout: END_PATIENCE_MS,
        windowsHide: true,
      })
    } catch (error) {
      say(`commands of ${session} may still be running: ${reason(error).trim()}`)
    }
  }

  /** Every worker that may have something running. */
  active() {
    return [...this.open, ...this.#marked]
  }

  /** @param {string} session */
  #mark(session) {
    this.#marked.add(session)
    return { [MARK]: `${this.#run}/${session}` }
  }
}
