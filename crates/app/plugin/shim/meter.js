// The engine counts each model call of a worker or a Router, and is asked before the next.

import { isModelCall, OURS } from './trail.js'

/**
 * @param {Harness.Context} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {import('./sessions.js').Sessions} sessions
 * @param {string} workerPrefix
 * @param {(agent: Harness.Agent) => boolean} isRouter The user's other Sessions are none of our business.
 */
export function meterModelCalls(ctx, engine, sessions, workerPrefix, isRouter) {
  /** @param {Harness.Agent} agent */
  const meterOf = async agent => {
    const caller = await sessions.caller(agent)
    const line = [agent.id, ...caller.ancestors]
    const isWorker = line.some(id => id.startsWith(workerPrefix))
    if (!isWorker && !isRouter(agent)) return undefined
    const { tokens, model, modelCalls } = sessions.trailOf(agent)
    return { caller, line, isWorker, tokens: { ...tokens }, model, calls: modelCalls }
  }
  ctx.on('session/event', ({ id }, event) => {
    const agent = isModelCall(event) && ctx.agents.get(id)
    // The totals are running ones, so the next makes up for one that is lost.
    if (agent)
      meterOf(agent)
        .then(meter => meter && engine.tell('spent', meter))
        .catch(() => {})
  })
  ctx.on('agent/pre-step', async ({ agent, messages }, next) => {
    const meter = await meterOf(agent)
    if (!meter) return next()
    const { caller, line, isWorker } = meter
    // With no engine, a Router is how the operator learns why, so it does not wait for one.
    if (!isWorker && engine.trouble) return next()
    // The step's own messages are not in the log yet.
    const typed =
      agent.session.header.origin === 'subagent' ? [] : messages.filter(({ source }) => source.kind === 'user')
    caller.operator_turn ||= typed.length > 0
    if (typed.length > 0 || messages.some(({ source }) => source.kind === OURS)) meter.calls = 0
    for (const { id, content } of isWorker ? typed : []) {
      const text = content.map(block => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n')
      // If it cannot be stored, the worker still reads it, and its question stays on the operator's list.
      await engine.call('operator_typed', { caller, id, text }).catch(() => {})
    }
    // An engine that cannot answer stops no work that it has started.
    const goesOnAlone = () => !isWorker || line.some(id => sessions.rounds.open.has(id))
    const isAllowed = await engine.call('may_call_model', meter).catch(goesOnAlone)
    if (line.some(id => sessions.stopping.has(id))) return { kind: 'reject' }
    if (isAllowed) return next()
    // The Harness shows an error in the chat, and nothing of a rejected step.
    if (caller.operator_turn && !sessions.rounds.open.has(agent.id))
      throw new Error(await engine.call('why_refused', caller))
    return { kind: 'reject' }
  })
}
