// The order of a step's messages to a Router. The Harness puts its context after the operator's words, and a small model
// then takes that context for the request.

import { OURS } from './trail.js'

/** All other kinds come before these. */
const LAST_KINDS = [OURS, 'user']

/** @param {Harness.Message} message */
const rank = ({ source }) => LAST_KINDS.indexOf(source.kind)

/** @param {Harness.Context} ctx */
export function putRequestLast(ctx) {
  ctx.on(
    'agent/pre-step',
    async (_, next) => {
      const step = /** @type {{ messages?: Harness.Message[] }} */ (await next())
      if (!step.messages) return step
      return { ...step, messages: step.messages.toSorted((one, other) => rank(one) - rank(other)) }
    },
    // The first listener gets the step back last, with what the others have added.
    { prepend: true },
  )
}
