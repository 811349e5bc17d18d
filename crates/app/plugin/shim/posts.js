// Notices that a Router's chat shows with no model call.
//
// A post enters the Session's inbox and leaves it at once. The log keeps it, and the page draws its rows from there, but
// the model's context never has it. When the operator next writes, the model gets a short list in its place.

import { randomUUID } from 'node:crypto'
import { DIGEST, POSTED } from './trail.js'

/** @param {Harness.Message} message */
const isPost = ({ source }) => source.kind === POSTED

/** Logs a post unless the Session has it. @param {Harness.Agent} agent @param {import('./trail.js').Trail} trail @param {Wire.Prompt} prompt */
export function post(agent, trail, { id, text }) {
  if (trail.posted.has(id)) return
  /** @type {Harness.Message} */
  const message = { id, role: 'user', content: [{ type: 'text', text }], source: { kind: POSTED } }
  // The Harness's page hides a Session that has never had a turn. This one ends before its first step.
  if (trail.turn === 0 && agent.status === 'idle') return agent.followup(message)
  agent.inject(message)
  agent.inbox.remove(id)
}

/** It holds only ids and states, so that no worker's words ride in the operator's turn. @param {import('./trail.js').Trail['untold']} untold @returns {Harness.Message} */
function digest({ count, latest }) {
  const listed = [...latest].map(([ticket, state]) => `${ticket} ${state}`).join(', ')
  const text = `[Meanwhile] This chat showed notices that you have not seen (${count}). The latest for each Ticket, newest last: ${listed}. superagent_list has these and all others.`
  return { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: DIGEST } }
}

/** @param {Harness.Context} ctx @param {(agent: Harness.Agent) => import('./trail.js').Trail} trailOf */
export function keepPostsFromModel(ctx, trailOf) {
  ctx.on(
    'agent/pre-step',
    async ({ agent, messages }, next) => {
      if (messages.length > 0 && messages.every(isPost)) return { kind: 'reject' }
      const step = /** @type {{ messages?: Harness.Message[] }} */ (await next())
      if (!step.messages) return step
      // A kill may have left a post in the inbox.
      const kept = step.messages.filter(message => !isPost(message))
      const untold = messages.some(({ source }) => source.kind === 'user') ? trailOf(agent).untold : undefined
      return { ...step, messages: untold?.count ? [digest(untold), ...kept] : kept }
    },
    { prepend: true },
  )
}
