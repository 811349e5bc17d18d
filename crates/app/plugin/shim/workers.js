// Nobody watches a worker, so whatever would wait for a person is refused at once.

const DIALOG_TOOLS = new Set(['ask_user_question', 'exit_plan_mode'])
const FIRST = { prepend: true }

/** @param {Harness.Context} ctx @param {import('./sessions.js').Sessions} sessions @param {Wire.Welcome} welcome */
export function superviseWorkers(ctx, sessions, { worker_prefix, no_dialog_hint: hint }) {
  /** @param {Harness.Agent | undefined} agent */
  const isWorker = agent => agent?.id.startsWith(worker_prefix) ?? false
  /** The calls whose request for approval was refused. @type {Set<string | undefined>} */
  const refused = new Set()

  ctx.on('tools/pre-execute', async ({ name, agent }, next) =>
    isWorker(agent) && DIALOG_TOOLS.has(name) ? { kind: 'deny', reason: hint } : next())
  ctx.on('user-questions/request', async ({ agent, questions }, next) =>
    isWorker(agent) ? { answers: questions.map(({ id }) => ({ id, selected: [], custom: hint })) } : next(), FIRST)
  ctx.on('approval/request', async ({ agent, callId }, next) => {
    if (!isWorker(agent)) return next()
    refused.add(callId)
    return 'rejected'
  }, FIRST)
  ctx.on('tools/post-execute', async ({ callId }, _, next) =>
    refused.delete(callId) ? { kind: 'block', feedback: [{ type: 'text', text: `Error: ${hint}` }] } : next(), FIRST)

  ctx.on('agent/pre-step', async ({ agent }, next) => {
    const line = [agent.id, ...(await sessions.ancestors(agent))]
    return line.some(id => sessions.stopping.has(id)) ? { kind: 'reject' } : next()
  })
}
