// A row of the Router preset: it hides every tool but those that the engine names, tells the Router the time, and puts
// the operator's words last.

import { putRequestLast } from './shim/order.js'
import { tellTime } from './shim/time.js'

export const inject = ['tools']

/** @param {Harness.Context} ctx @param {{ allow: string[] }} config */
export function apply(ctx, { allow }) {
  ctx.tools.restrict({ allow })
  tellTime(ctx)
  putRequestLast(ctx)
}
