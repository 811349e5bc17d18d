// What a Router is told with the operator's message. It is no part of the prompt, so the start of each request stays
// the same for the provider's cache.

import { randomUUID } from 'node:crypto'

/**
 * @param {Harness.Context} ctx
 * @param {string} kind
 * @param {(typed: Harness.Message, agent: Harness.Agent) => Promise<string | null> | string} word
 */
export function addContext(ctx, kind, word) {
  ctx.on('agent/pre-step', async ({ agent }, next) => {
    const step = /** @type {{ messages?: Harness.Message[] }} */ (await next())
    const typed = step.messages?.findLast(({ source }) => source.kind === 'user')
    const text = typed && (await word(typed, agent))
    if (!step.messages || !text) return step
    const context = { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind } }
    return { ...step, messages: [...step.messages, context] }
  })
}

/**
 * A project can be added at any time. A Router that does not know its name would file the work on no project.
 * @param {Harness.Context} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {(agent: Harness.Agent) => boolean} isRouter
 */
export function tellProjects(ctx, engine, isRouter) {
  addContext(ctx, 'concierge-projects', async (_, agent) => {
    // Without an engine the Router can file nothing, and its tools say why.
    const names = isRouter(agent) ? await engine.call('project_names', null).catch(() => []) : []
    return names.length > 0 ? `[Projects] ${names.join(', ')}` : null
  })
}
