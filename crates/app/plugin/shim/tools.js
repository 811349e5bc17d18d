// The engine's tools: registered for every Session, and hidden from those that may not use them.

import { reason, say } from './engine.js'

/**
 * Writes the event of the Harness's tool `present`. The text is the answer, so a Harness that refuses the event costs only the card.
 * @param {import('./sessions.js').Sessions} sessions @param {Harness.Execution} exec @param {Wire.FileCard[]} files
 */
function present(sessions, { agent, callId }, files) {
  if (!agent) return
  try {
    const session = /** @type {Harness.Session & Harness.Presenting} */ (agent.session)
    session.append('deliverables/presented', { turn: sessions.trailOf(agent).turn, callId, files })
  } catch (error) {
    say(`a file card was not shown: ${reason(error)}`)
  }
}

/**
 * @param {Harness.Context} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {import('./sessions.js').Sessions} sessions
 * @param {Wire.Welcome} welcome
 */
export async function installTools(ctx, engine, sessions, { tools, roles, reviewers }) {
  /** @param {Harness.Execution} exec */
  const run = async ({ name, callId, arguments: args, agent }) => {
    const caller = agent ? await sessions.caller(agent) : { id: '', ancestors: [], operator_turn: false }
    return engine.call('tool', { name, caller, call_id: callId, arguments: args ?? {} })
  }
  for (const { name, description, parameters } of tools) {
    ctx.effect(() => ctx.tools.register({
      name, description, parameters,
      output: { schema: {}, render: (_, value) => [{ type: 'text', text: JSON.stringify(value, null, 2) }] },
      async execute(_, exec) {
        const { value, concludes_turn, cards } = await run(exec)
        if (cards?.length) present(sessions, exec, cards)
        if (concludes_turn) exec.concludeTurn()
        return value
      },
    }))
  }

  /** @param {Harness.Agent} agent */
  const roleOf = async agent => {
    for (const { role, ids, prefix } of roles) {
      if ((ids === 'own' ? [agent.id] : await sessions.ancestors(agent)).some(id => id.startsWith(prefix))) return role
    }
    return undefined
  }
  /** @type {Map<Harness.Agent, { hidden: string[], show: () => void }>} */
  const hiding = new Map()
  /** @param {{ agent: Harness.Agent }} event */
  const hide = async ({ agent }) => {
    const role = await roleOf(agent)
    const hidden = tools.filter(tool => !role || !tool.shown_to.includes(role)).map(tool => tool.name)
    const rule = role === 'reviewer' ? { allow: reviewers.tools } : { deny: hidden }
    if (!hiding.has(agent)) hiding.set(agent, { hidden, show: agent.ctx.tools.restrict(rule) })
  }
  // A failure here would fail the Session's creation, and the engine checks each call anyway.
  const tryToHide = (/** @type {{ agent: Harness.Agent }} */ event) => hide(event).catch(() => {})
  ctx.on('agent/created', tryToHide)
  ctx.on('agent/disposed', ({ agent }) => void hiding.delete(agent))
  // What is registered on a Session outlives the plugin.
  ctx.effect(() => () => hiding.forEach(({ show }) => show()))
  await Promise.all(ctx.agents.list().map(agent => tryToHide({ agent })))

  // The Harness would answer a hidden tool with "unknown", where a refusal's code is due.
  ctx.on('tools/pre-execute', async ({ name, agent }, next) => {
    if (!agent || !hiding.get(agent)?.hidden.includes(name)) return next()
    const admitted = engine.call('admit', { name, caller: await sessions.caller(agent) })
    return admitted.then(next, error => ({ kind: 'deny', reason: reason(error) }))
  })
}
