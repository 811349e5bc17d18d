// While there is no engine, nobody renews the lease. Once that ends another host takes the Tickets, so our workers stop.

export class LeaseGuard {
  /** Unset while there is no other host. @type {number | undefined} */ #safeUntil
  /** @type {NodeJS.Timeout | undefined} */ #timer
  #stopWorkers

  /** @param {() => void} stopWorkers */
  constructor(stopWorkers) {
    this.#stopWorkers = stopWorkers
  }

  /** @param {Wire.LeaseRenewed} params */
  leaseRenewed({ safe_for_ms }) {
    clearTimeout(this.#timer)
    this.#safeUntil = safe_for_ms === null ? undefined : performance.now() + safe_for_ms
  }

  engineEnded() {
    if (this.#safeUntil === undefined) return
    clearTimeout(this.#timer)
    this.#timer = setTimeout(this.#stopWorkers, Math.max(0, this.#safeUntil - performance.now())).unref()
  }
}
