// One sandbox: its rules, its broker while it is in use, and the processes that run in it.

import { Broker } from './broker.js'

/** @typedef {import('./broker.js').Calls} Calls */

export class Box {
  /** Files that the Harness keeps for this worker, such as what the operator has attached. @type {Set<string>} */
  also = new Set()
  /** @type {Set<Harness.Process>} */ #processes = new Set()
  /** @type {Broker | undefined} */ #broker
  /** The rules that the broker has, as JSON, and how it took them. @type {[string, Promise<void>] | undefined} */ #sent
  /** @type {NodeJS.Timeout | undefined} */ #idle
  #uses = 0
  #rules
  #runner
  #idleMs
  #onIdle

  /** @param {Wire.Sandbox} rules @param {() => Promise<string[]>} runner @param {number} idleMs @param {() => void} onIdle */
  constructor(rules, runner, idleMs, onIdle) {
    this.#rules = rules
    this.#runner = runner
    this.#idleMs = idleMs
    this.#onIdle = onIdle
  }

  get rules() {
    return this.#rules
  }

  set rules(rules) {
    // What runs already would keep its wider view of the files.
    if (rules.is_outside && !this.#rules.is_outside) this.#processes.forEach(process => process.terminate())
    this.#rules = rules
  }

  /** @template {keyof Calls} M @param {M} method @param {Calls[M]['params']} params */
  async call(method, params) {
    const release = this.#hold()
    try {
      const runner = this.#broker?.isAlive ? [] : await this.#runner()
      if (!this.#broker?.isAlive) [this.#broker, this.#sent] = [new Broker(runner), undefined]
      const [{ peer }, rules] = [this.#broker, JSON.stringify(this.#rules)]
      if (this.#sent?.[0] !== rules) this.#sent = [rules, peer.call('set', this.#rules)]
      const [, answer] = await Promise.all([this.#sent[1], peer.call(method, params)])
      return answer
    } finally {
      release()
    }
  }

  /** What has happened since the last time. @param {string | null} failure The output of a command that has failed. */
  async take(failure) {
    return this.#broker?.isAlive ? this.call('take', { failure }).catch(() => undefined) : undefined
  }

  /** The sandbox stays open while it runs. @param {Harness.Process} process */
  adopt(process) {
    const release = this.#hold()
    this.#processes.add(process)
    void Promise.allSettled([process.done]).then(() => {
      this.#processes.delete(process)
      release()
    })
  }

  close() {
    clearTimeout(this.#idle)
    this.#broker?.close()
  }

  #hold() {
    this.#uses++
    clearTimeout(this.#idle)
    return () => {
      if (--this.#uses > 0) return
      this.#idle = setTimeout(() => (this.close(), this.#onIdle()), this.#idleMs).unref()
    }
  }
}
