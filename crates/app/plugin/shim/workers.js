// Nobody watches a worker. What would wait for a person is refused.

const FIRST = { prepend: true }

/** @param {Harness.Context} ctx @param {Wire.Welcome} welcome */
export function superviseWorkers(ctx, { worker_prefix, dialog_tools, no_dialog_hint: hint, reviewers }) {
  /** @param {Harness.Agent | undefined} agent */
  const isWorker = agent => agent?.id.startsWith(worker_prefix) ?? false
  /** @param {Harness.Agent | undefined} agent */
  const isReviewer = agent => Boolean(reviewers && agent?.id.startsWith(reviewers.prefix))
  /** The calls whose request for approval was refused. @type {Set<string | undefined>} */
  const refused = new Set()

  ctx.on('tools/pre-execute', async ({ name, agent }, next) =>
    isReviewer(agent) && !reviewers.tools.includes(name) ? { kind: 'deny', reason: reviewers.refusal } : next(),
  )
  ctx.on('tools/pre-execute', async ({ name, agent }, next) =>
    isWorker(agent) && dialog_tools.includes(name) ? { kind: 'deny', reason: hint } : next(),
  )
  ctx.on(
    'user-questions/request',
    async ({ agent, questions }, next) =>
      isWorker(agent) ? { answers: questions.map(({ id }) => ({ id, selected: [], custom: hint })) } : next(),
    FIRST,
  )
  ctx.on(
    'approval/request',
    async ({ agent, callId }, next) => {
      if (!isWorker(agent)) return next()
      refused.add(callId)
      return 'rejected'
    },
    FIRST,
  )
  ctx.on(
    'tools/post-execute',
    async ({ callId, agent }, _, next) =>
      refused.delete(callId)
        ? {
            kind: 'block',
            feedback: [{ type: 'text', text: `Error: ${isReviewer(agent) ? reviewers.refusal : hint}` }],
          }
        : next(),
    FIRST,
  )
}
