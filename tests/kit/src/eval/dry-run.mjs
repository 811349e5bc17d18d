// A plugin for the evaluation. A Router may look, but the first call that would change something ends its turn undone.
// So every case meets the same Tickets, and no worker runs on the model under test.

export const inject = ['tools']

/** @param {Harness.Context} ctx @param {{ looking: Record<string, string[]>, workers: string }} config */
export function apply(ctx, { looking, workers }) {
  /** @type {WeakSet<Harness.Agent>} */
  const acted = new WeakSet()
  ctx.on('tools/pre-execute', async ({ name, agent, arguments: args }, next) => {
    const [actions, action] = [looking[name], /** @type {{ action?: string } | undefined} */ (args)?.action]
    if (actions && (actions.length === 0 || actions.includes(action ?? ''))) return next()
    if (agent) acted.add(agent)
    return { kind: 'deny', reason: 'This is a dry run.' }
  })
  ctx.on('agent/pre-step', async ({ agent }, next) =>
    acted.delete(agent) || agent.id.startsWith(workers) ? { kind: 'reject' } : next(),
  )
}
