// A plugin for `needs.rs`. `POST /toggle/<service or "agent">/<method>` takes the method away, or gives it back.

export const inject = ['webServer', 'agents']

/** @param {any} ctx */
export function apply(ctx) {
  /** @type {Map<string, unknown>} */
  const taken = new Map()
  /** @param {import('node:http').IncomingMessage} req @param {import('node:http').ServerResponse} res */
  const handler = ({ url = '' }, res) => {
    const [owner, method = ''] = url.split('/').slice(2)
    const prototype = Object.getPrototypeOf(owner === 'agent' ? ctx.agents.list()[0] : ctx.get(owner))
    const before = prototype[method]
    prototype[method] = taken.get(url)
    taken.set(url, before)
    res.end()
  }
  ctx.effect(() => ctx.webServer.register({ kind: 'prefix', path: '/toggle', handler }))
}
