// The Harness has no hook for a single Session's processes or reads, so methods of its services are wrapped.

/** @typedef {(original: (...args: any[]) => any, ...args: any[]) => unknown} Wrapper */

/**
 * It is not undone when the plugin unloads: the workers' Sessions are still there, and stopping one can start a turn.
 * A later wrapper with the same key takes the place of the earlier.
 * @param {object} service @param {string} method @param {string} key @param {Wrapper} wrapper
 */
export function wrap(service, method, key, wrapper) {
  const slot = Symbol.for(`dsh-concierge ${method} ${key}`)
  /** @type {{ wrapper: Wrapper } | undefined} */
  const known = Object.getOwnPropertyDescriptor(service, slot)?.value
  if (known) return void (known.wrapper = wrapper)
  // Reading the method from the service would bind it to our context, which ends at the next reload.
  const original = Object.getOwnPropertyDescriptor(service, method)?.value ?? Object.getPrototypeOf(service)[method]
  const current = { wrapper }
  Object.assign(service, {
    [slot]: current,
    /** @param {unknown[]} args */
    [method](...args) {
      return current.wrapper(original.bind(this), ...args)
    },
  })
}
