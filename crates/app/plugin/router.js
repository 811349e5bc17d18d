// A row of the Router preset: it hides every tool but those that the engine names, leaves out the context that a Router
// has no use for, tells it the time, and puts the operator's words last.

import { putRequestLast } from './shim/order.js'
import { trimPrompts } from './shim/prompts.js'
import { tellTime } from './shim/time.js'

export const inject = ['tools']

/** @param {Harness.Context} ctx @param {{ allow: string[], withheld?: string[] }} config */
export function apply(ctx, { allow, withheld = [] }) {
  ctx.tools.restrict({ allow })
  trimPrompts(ctx, () => ({ sections: withheld }))
  tellTime(ctx)
  putRequestLast(ctx)
}
