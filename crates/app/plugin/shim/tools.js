// The engine's tools: registered for every Session, and hidden from those that may not use them.

import { filesOf } from './attachments.js'
import { reason, say } from './engine.js'
import { trimPrompts } from './prompts.js'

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

/** The Harness refuses to hide a tool that the Session's preset lacks. @param {Harness.Agent} agent @param {string} name */
function hideIfPresent(agent, name) {
  try {
    return [agent.ctx.tools.restrict({ deny: [name] })]
  } catch {
    return []
  }
}

/**
 * @param {Harness.Context} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {import('./sessions.js').Sessions} sessions
 * @param {Wire.Welcome} welcome
 */
export async function installTools(ctx, engine, sessions, { tools, roles, reviewers, trims }) {
  /** The Harness renders a copy of each answer's value, so the call's arguments are the key. @type {WeakMap<object, Wire.ToolOutcome>} */
  const outcomes = new WeakMap()
  /** @param {Harness.Execution} exec */
  const run = async ({ name, callId, arguments: args, agent }) => {
    const caller = agent ? await sessions.caller(agent) : { id: '', ancestors: [], operator_turn: false }
    const files = agent ? filesOf(ctx, agent, sessions.trailOf(agent)) : { folder: null, attached: [] }
    return engine.call('tool', { name, caller, call_id: callId, arguments: args ?? {}, files })
  }
  for (const { name, description, parameters } of tools) {
    ctx.effect(() =>
      ctx.tools.register({
        name,
        description,
        parameters,
        output: {
          schema: {},
          render: (args, value) => [{ type: 'text', text: outcomes.get(Object(args))?.shown ?? JSON.stringify(value) }],
          // The Harness logs this for the page, and sends it to no model.
          presentationMeta: args => ({ conciergeNews: outcomes.get(Object(args))?.news ?? null }),
        },
        async execute(_, exec) {
          const outcome = await run(exec)
          outcomes.set(Object(exec.arguments), outcome)
          const { value, concludes_turn, cards } = outcome
          if (cards?.length) present(sessions, exec, cards)
          if (concludes_turn) exec.concludeTurn()
          return value
        },
      }),
    )
  }

  /** @param {Harness.Agent} agent */
  const roleOf = async agent => {
    for (const { role, ids, prefix } of roles) {
      if ((ids === 'own' ? [agent.id] : await sessions.ancestors(agent)).some(id => id.startsWith(prefix))) return role
    }
    return undefined
  }
  /** @type {Map<Harness.Agent, { hidden: string[], trim?: Wire.Trim, undo: Harness.Off[] }>} */
  const hiding = new Map()
  /** @param {{ agent: Harness.Agent }} event */
  const hide = async ({ agent }) => {
    const role = await roleOf(agent)
    const hidden = tools.filter(tool => !role || !tool.shown_to.includes(role)).map(tool => tool.name)
    const rule = role === 'reviewer' ? { allow: reviewers.tools } : { deny: hidden }
    const trim = trims?.find(each => each.role === role)
    if (hiding.has(agent)) return
    const undo = [agent.ctx.tools.restrict(rule), ...(trim?.tools ?? []).flatMap(name => hideIfPresent(agent, name))]
    hiding.set(agent, { hidden, trim, undo })
  }
  // A failure here would fail the Session's creation, and the engine checks each call anyway.
  const tryToHide = (/** @type {{ agent: Harness.Agent }} */ event) => hide(event).catch(() => {})
  ctx.on('agent/created', tryToHide)
  ctx.on('agent/disposed', ({ agent }) => void hiding.delete(agent))
  // What is registered on a Session outlives the plugin.
  ctx.effect(() => () => hiding.forEach(({ undo }) => undo.forEach(show => show())))
  trimPrompts(ctx, agent => hiding.get(agent)?.trim)
  await Promise.all(ctx.agents.list().map(agent => tryToHide({ agent })))

  // The Harness would answer a hidden tool with "unknown", where a refusal's code is due.
  ctx.on('tools/pre-execute', async ({ name, agent }, next) => {
    if (!agent || !hiding.get(agent)?.hidden.includes(name)) return next()
    const admitted = engine.call('admit', { name, caller: await sessions.caller(agent) })
    return admitted.then(next, error => ({ kind: 'deny', reason: reason(error) }))
  })
}
