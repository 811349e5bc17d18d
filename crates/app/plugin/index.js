// The shim: it starts the engine and translates between that and the Harness. It decides only what the engine
// cannot: to shed load before it arrives there, and to stop workers when there is no engine to renew the lease.

import { recordPageAddress } from './shim/address.js'
import { Commands } from './shim/commands.js'
import { tellProjects } from './shim/context.js'
import { Endpoints } from './shim/endpoints.js'
import { Engine, reason, say } from './shim/engine.js'
import { Boxes } from './shim/isolation/boxes.js'
import { isolateWorkers, wrapServices } from './shim/isolation/index.js'
import { LeaseGuard } from './shim/lease.js'
import { meterModelCalls } from './shim/meter.js'
import { complete, listModels, nameModel } from './shim/model.js'
import { missingFromAgent, missingFromServices, SERVICES, whenBooted } from './shim/needs.js'
import { Panel } from './shim/panel.js'
import { hasPreset, helloFrom, installPreset, installReviewerPreset, probeSandbox } from './shim/setup.js'
import { Rounds } from './shim/rounds.js'
import { Sessions } from './shim/sessions.js'
import { keepGitOutOf } from './shim/snapshots.js'
import { installTools } from './shim/tools.js'
import { superviseWorkers } from './shim/workers.js'
import { dismissStandIn } from './stand-in.js'

export const name = 'dsh-concierge'
export const inject = SERVICES

/** @param {Harness.Context} ctx @param {unknown} config */
export async function apply(ctx, config) {
  await dismissStandIn()
  const hello = helloFrom(ctx, config)
  /** Unset until an engine has answered. @type {Sessions | undefined} */
  let sessions
  /** @type {Engine} */
  const engine = new Engine(hello, welcome => {
    const rounds = new Rounds(hello.run, welcome)
    const boxes = new Boxes(ctx, engine, welcome.workers_directory)
    sessions = new Sessions(ctx, rounds, boxes, welcome, () => engine.tell('sessions_changed', null))
    if (welcome.panel) panel.open(ctx, welcome.panel)
    panel.followWorkers(ctx, welcome.worker_prefix)
    return install(ctx, engine, sessions, welcome)
  })
  const lease = new LeaseGuard(() => void sessions?.stopAll())
  engine.onEnd.push(() => lease.engineEnded())
  const endpoints = new Endpoints(ctx, engine)
  const panel = new Panel(ctx, engine)
  engine.onTrouble = () => panel.changed()
  engine.serveEarly({
    say: async text => say(text),
    lease_renewed: async params => lease.leaseRenewed(params),
    listen: params => endpoints.listen(params),
    panel_changed: async () => panel.changed(),
  })
  ctx.effect(() => async () => {
    await engine.stop()
    await sessions?.stopAll()
    sessions?.boxes.closeAll()
  })
  await engine.start().catch(error => say(`the plugin is not running: ${reason(error)}`))
}

/**
 * @param {Harness.Context} ctx
 * @param {Engine} engine
 * @param {Sessions} sessions
 * @param {Wire.Welcome} welcome
 * @returns {Promise<void>}
 */
async function install(ctx, engine, sessions, welcome) {
  keepGitOutOf(ctx, welcome.workers_directory)
  await installTools(ctx, engine, sessions, welcome)
  superviseWorkers(ctx, welcome)
  // If the preset's id is taken, the Sessions that have it are somebody else's.
  let isPresetOurs = false
  /** @param {Harness.Agent} agent */
  const isRouter = agent => isPresetOurs && hasPreset(ctx, agent, welcome.preset.id)
  meterModelCalls(ctx, engine, sessions, welcome.worker_prefix, isRouter)
  tellProjects(ctx, engine, isRouter)
  isolateWorkers(ctx, sessions, welcome.worker_prefix)
  sessions.rounds.markCommands(ctx)
  const presetProblem = await installPreset(ctx, welcome.preset)
  isPresetOurs = presetProblem === null
  engine.reportCondition('preset', presetProblem)
  if (welcome.reviewers) await installReviewerPreset(ctx, welcome.reviewers.preset)
  const commands = new Commands(ctx, sessions)
  // The next engine takes the same steps again.
  engine.onEnd.push(() => commands.endAll())
  /** @param {string[]} missing */
  const refuseFor = missing => void (engine.reportMissing(missing) && sessions.stopAll())
  ctx.on('agent/created', ({ agent }) => refuseFor(missingFromAgent(agent)))
  // No Session is touched until every plugin has loaded, since a worker needs their presets and providers.
  whenBooted(ctx, () => {
    refuseFor([...missingFromServices(ctx), ...ctx.agents.list().flatMap(missingFromAgent)])
    wrapServices(ctx, sessions.boxes)
    engine.serve({
      prompt_worker: params => sessions.promptWorker(params),
      stop_worker: params => sessions.stopWorker(params),
      archive: params => sessions.archive(params),
      stop_workers: () => sessions.stopAll(),
      notify: params => sessions.notify(params, welcome.preset.id),
      observe: params => sessions.observe(params),
      complete: params => complete(ctx, params),
      name_model: async () => nameModel(ctx),
      list_models: () => listModels(ctx),
      run_command: params => commands.run(params),
      end_command: params => commands.end(params),
      end_leftovers: ({ directory }) => sessions.rounds.endIn(directory),
    })
    engine.tell('models_changed', null)
    ctx.on('llm/adapters-updated', () => engine.tell('models_changed', null))
    recordPageAddress(ctx, welcome).catch(error => say(`the page's address was not recorded: ${reason(error)}`))
    void probeSandbox(ctx).then(problem => engine.reportCondition('sandbox', problem))
  })
}

export default { name, inject, apply }
