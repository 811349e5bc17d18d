// The engine's requests about Sessions: prompt, notify, stop, archive and observe.

import { EventEmitter, on } from 'node:events'
import { mkdir } from 'node:fs/promises'
import { pictureBlocks } from './attachments.js'
import { atMost } from './engine.js'
import { selectionOf } from './model.js'
import { Fault } from './peer.js'
import { keepPostsFromModel, post } from './posts.js'
import { OURS, Trail } from './trail.js'

const LOGGED_PATIENCE_MS = 20_000
const LAST_TURN_MS = 1000
const STOP_PATIENCE_MS = 10_000

/** A message is in neither the inbox nor the log while its step is prepared. @type {WeakMap<Harness.Agent, Set<string>>} */
const handedOver = new WeakMap()

export class Sessions {
  /** Workers that we loaded, and so can unload. @type {Map<string, Harness.AgentHandle>} */
  #handles = new Map()
  /** @type {Map<string, Promise<unknown>>} */ #queues = new Map()
  /** @type {WeakMap<Harness.Agent, number>} */ #chunks = new WeakMap()
  /** @type {WeakMap<Harness.Agent, Wire.Worker['environment']>} */ #environments = new WeakMap()
  /** For workers that the Harness has loaded, with a model of its own choice. @type {WeakMap<Harness.Agent, string | null>} */
  #models = new WeakMap()
  /** @type {WeakMap<Harness.Session, Trail>} */ #trails = new WeakMap()
  /** Those of unloaded Sessions. To read one, the Harness lists them all. @type {Map<string, string | undefined>} */
  #parents = new Map()
  /** Workers in the middle of a stop, which must start no step. @type {Set<string>} */
  stopping = new Set()
  #moves = new EventEmitter().setMaxListeners(0)
  rounds
  boxes
  #ctx
  #reportTools
  #workerPrefix

  /**
   * @param {Harness.Context} ctx
   * @param {import('./rounds.js').Rounds} rounds
   * @param {import('./isolation/boxes.js').Boxes} boxes
   * @param {Pick<Wire.Welcome, 'report_tools' | 'worker_prefix'>} welcome
   * @param {() => void} changed
   */
  constructor(ctx, rounds, boxes, { report_tools, worker_prefix }, changed) {
    this.rounds = rounds
    this.boxes = boxes
    this.#ctx = ctx
    this.#reportTools = report_tools
    this.#workerPrefix = worker_prefix
    const moved = (/** @type {{ agent: Harness.Agent }} */ { agent }) => {
      this.#moves.emit(`:${agent.id}`)
      changed()
    }
    keepPostsFromModel(ctx, agent => this.trailOf(agent))
    ctx.on('agent/status', moved)
    ctx.on('agent/disposed', moved)
    ctx.on('session/event', (session, { type }) => void (type === 'user/message' && this.#moves.emit(`:${session.id}`)))
    ctx.on('agent/assistant-stream', ({ agent }) => void this.#chunks.set(agent, (this.#chunks.get(agent) ?? 0) + 1))
    ctx.on(
      'agent/request',
      async ({ agent }, next) => {
        const [request, name] = [await next(), this.#models.get(agent)]
        if (!name || name === `${request.provider}/${request.model}`) return request
        return { ...request, reasoningEffort: undefined, maxTokens: undefined, ...selectionOf(ctx, name) }
      },
      { prepend: true },
    )
  }

  /** Folds only what is new since the last call. @param {Harness.Agent} agent */
  trailOf({ session }) {
    const trail = this.#trails.get(session) ?? new Trail(this.#reportTools)
    this.#trails.set(session, trail)
    return trail.extend(session.snapshotEvents(trail.length), session.inheritedEventCount)
  }

  /** Its parent, that one's parent, and so on. @param {Harness.Agent} agent */
  async ancestors(agent) {
    /** @type {string[]} */
    const line = []
    for (let id = this.#parent(agent.session.header, () => this.trailOf(agent)); id && !line.includes(id);) {
      line.push(id)
      id = await this.#parentOf(id)
    }
    return line
  }

  /** @param {Harness.Agent} agent @returns {Promise<Wire.Caller>} */
  async caller(agent) {
    const operator_turn = agent.session.header.origin !== 'subagent' && this.trailOf(agent).operatorTurn
    return { id: agent.id, ancestors: await this.ancestors(agent), operator_turn }
  }

  /** That of the worker which it is or works for. @param {Harness.Agent} agent */
  async environment(agent) {
    const line = [agent, ...(await this.ancestors(agent)).flatMap(id => this.#ctx.agents.get(id) ?? [])]
    return line.map(each => this.#environments.get(each)).find(Boolean) ?? {}
  }

  /** @param {Wire.PromptWorker} params */
  promptWorker({ worker, prompt, pictures = [] }) {
    return this.#inOrder(worker.session, async () => {
      if (this.#isArchived(worker.session)) throw new Fault(Fault.GONE, 'it was archived')
      const blocks = await pictureBlocks(this.#ctx, pictures)
      const { variables } = await this.boxes.renew(worker)
      this.rounds.open.add(worker.session)
      const agent = this.#ctx.agents.get(worker.session) ?? (await this.#loadWorker(worker))
      // A sandbox sets the config's variables itself, out of the command line that other users can read.
      this.#environments.set(agent, {
        ...(worker.permission === 'danger-full-access' ? variables.set : {}),
        ...worker.environment,
      })
      if (this.#handles.get(worker.session)?.agent !== agent) this.#models.set(agent, worker.model)
      this.#ctx.permissionPresets.set(agent.session, worker.permission)
      this.#hand(agent, prompt, 'steer', blocks)
      await this.#ctx.sessions.flush(agent.session)
    })
  }

  /** @param {Wire.Notify} params @param {string} preset */
  notify({ session, prompt, create, is_quiet }, preset) {
    return this.#inOrder(session, async () => {
      const agent = await this.#loadRouter(session, create, preset)
      if (is_quiet) {
        post(agent, this.trailOf(agent), prompt)
        await this.#ctx.sessions.flush(agent.session)
        return
      }
      const moves = on(this.#moves, `:${session}`)
      const isLogged = () => this.trailOf(agent).read.has(prompt.id)
      const settled = async () => {
        this.#hand(agent, prompt, 'followup')
        while (!isLogged() && agent.status !== 'idle' && !(await moves.next()).done);
      }
      await atMost(settled(), LOGGED_PATIENCE_MS).finally(() => moves.return?.())
      if (!isLogged()) throw new Fault(Fault.NOT_YET, 'the Router has not taken the message')
      await this.#ctx.sessions.flush(agent.session)
    })
  }

  /** @param {Wire.StopWorker} params */
  stopWorker({ session, manner }) {
    return this.#inOrder(session, async () => {
      this.stopping.add(session)
      try {
        const agent = this.#ctx.agents.get(session)
        if (agent && manner === 'after_report') await atMost(agent.whenIdle(), LAST_TURN_MS)
        const family = this.#family(session)
        const cancel = () => family.forEach(each => each.cancel({ kind: 'hook', reason: 'stopped by dsh-concierge' }))
        cancel()
        await Promise.all(
          [...new Set([session, ...family.map(each => each.id)])].map(sessionId =>
            this.#ctx.parallel('workspace/session-stop', { sessionId }),
          ),
        )
        await atMost(Promise.all(family.map(each => each.whenIdle())), STOP_PATIENCE_MS)
        // A job or a subagent that is stopped leaves a message for its owner.
        cancel()
        await this.#handles.get(session)?.dispose()
        this.#handles.delete(session)
        this.boxes.close(agent?.session.header.cwd)
      } finally {
        await this.rounds.end(session)
        this.stopping.delete(session)
      }
    })
  }

  /** @param {Wire.Archive} params */
  archive({ session }) {
    return this.#inOrder(session, () =>
      this.#ctx.workspaceRegistry.archiveSession(session).catch(error => {
        if (error?.name === 'WorkspaceActiveSessionError') throw new Fault(Fault.NOT_YET, error.message)
        if (error?.name !== 'WorkspaceUnknownSessionError') throw error
      }),
    )
  }

  /** Also those that the Harness has loaded. A reload unloads ours anyway, but would leave their subagents running. */
  async stopAll() {
    const workers = new Set([...this.#handles.keys(), ...this.rounds.active()])
    await Promise.allSettled([...workers].map(session => this.stopWorker({ session, manner: 'at_once' })))
  }

  /** @param {Wire.Observe} params @returns {Promise<Wire.Observation>} */
  async observe({ session }) {
    const stored = this.#ctx.agents.get(session) ? undefined : await this.#read(session)
    const agent = this.#ctx.agents.get(session)
    const trail = agent ? this.trailOf(agent) : new Trail(this.#reportTools).extend(stored?.events ?? [], 0)
    const family = this.#family(session)
    const jobs = family.flatMap(
      ({ id }) =>
        this.#ctx
          .get('jobs')
          ?.list(id)
          .filter(job => job.owner === id && job.status === 'running') ?? [],
    )
    const background = [...jobs, ...family.filter(each => each !== agent && each.status === 'running')].map(
      ({ id }) => id,
    )
    const loaded = agent?.status === 'running' ? 'busy' : 'idle'
    return {
      presence: this.#isArchived(session) || !(agent ?? stored) ? 'gone' : agent ? loaded : 'unloaded',
      last_read: trail.lastRead,
      ended: trail.ended,
      answered: trail.answered,
      has_typed_message: agent
        ? [...agent.inbox.nextStep, ...agent.inbox.nextTurn].some(({ source }) => source.kind === 'user')
        : false,
      activity: {
        work: trail.work,
        output: family.reduce((sum, each) => sum + (this.#chunks.get(each) ?? 0), 0),
        repeats: trail.repeats,
        call: (agent && [...trail.calls.keys()][0]) ?? null,
        tool: (agent && [...trail.calls.values()][0]?.name) ?? null,
        background: background[0] ?? null,
      },
    }
  }

  /** Gives a Session a message unless it has it. @param {Harness.Agent} agent @param {Wire.Prompt} prompt @param {'steer' | 'followup'} how @param {Harness.Block[]} pictures */
  #hand(agent, { id, text }, how, pictures = []) {
    const given = handedOver.get(agent) ?? new Set()
    handedOver.set(agent, given)
    if (this.trailOf(agent).read.has(id) || (given.has(id) && agent.status === 'running')) return
    // One that was parked in the inbox by a failed turn wakes nobody, so it is sent afresh.
    agent.inbox.remove(id)
    given.add(id)
    const source = agent.id.startsWith(this.#workerPrefix) ? { kind: OURS, worker: agent.id } : { kind: OURS }
    try {
      agent[how]({ id, role: 'user', content: [{ type: 'text', text }, ...pictures], source })
    } catch (error) {
      given.delete(id)
      // From version 0.2.2, an Agent that is being unloaded refuses. The next attempt loads it again.
      throw Object(error).code === 'AGENT_CLOSED' ? new Fault(Fault.NOT_YET, 'the Session is being unloaded') : error
    }
  }

  /** @template T @param {string} session @param {() => Promise<T>} work */
  async #inOrder(session, work) {
    const turn = (this.#queues.get(session) ?? Promise.resolve()).then(work, work)
    this.#queues.set(session, turn)
    try {
      return await turn
    } finally {
      if (this.#queues.get(session) === turn) this.#queues.delete(session)
    }
  }

  /** The Session, if it is loaded, and its loaded subagents at any depth. @param {string} session */
  #family(session) {
    const [ids, agents] = [new Set([session]), this.#ctx.agents.list()]
    for (const id of ids) {
      for (const {
        session: { header },
        id: child,
      } of agents) {
        if (header.origin === 'subagent' && header.parentSession === id) ids.add(child)
      }
    }
    return agents.filter(agent => ids.has(agent.id))
  }

  /** @param {string} session */
  #isArchived(session) {
    return this.#ctx.workspaceRegistry.archivedSessionIds.includes(session)
  }

  /** @param {string} session */
  #read(session) {
    return this.#ctx.sessionQuery.readSession(session).catch(error => {
      if (error?.code !== 'SESSION_QUERY_SESSION_NOT_FOUND') throw error
      return undefined
    })
  }

  /** @param {string} session */
  async #parentOf(session) {
    const loaded = this.#ctx.agents.get(session)
    if (loaded) return this.#parent(loaded.session.header, () => this.trailOf(loaded))
    if (!this.#parents.has(session)) {
      const stored = await this.#read(session)
      const trail = () => new Trail(this.#reportTools).extend(stored?.events ?? [], 0)
      this.#parents.set(session, stored && this.#parent(stored.session, trail))
    }
    return this.#parents.get(session)
  }

  /**
   * Harness versions after 0.2.1 name no parent in a fork's header. A fork keeps the directory and the log, so one in
   * a Ticket's directory belongs to the Session that its log names, or else to the Ticket's first worker.
   * @param {Harness.Header} header @param {() => Trail} trail
   */
  #parent({ parentSession, isSeeded, cwd }, trail) {
    if (parentSession || !isSeeded || !cwd) return parentSession
    const ticket = this.boxes.ticketAt(cwd)
    return ticket ? (trail().worker ?? this.#workerPrefix + ticket) : undefined
  }

  /** @param {Wire.Worker} worker */
  async #loadWorker({ session: sessionId, title, directory: cwd, preset: agentPreset, model }) {
    const { agents, agentPresets, sessionController } = this.#ctx
    const setup = async (/** @type {Harness.Context} */ scope) => void (await agentPresets.mount(scope, agentPreset))
    const common = { agentOptions: selectionOf(this.#ctx, model), setup }
    const created = await agents.create({ sessionId, meta: { cwd, agentPreset }, ...common }).catch(error => {
      if (error?.name !== 'SessionAlreadyExistsError') throw error
    })
    const handle = created ?? (await agents.resume({ resumeSessionId: sessionId, ...common }))
    this.#handles.set(sessionId, handle)
    // A title given before the first prompt saves the model call that would make one up.
    if (created) await sessionController.rename({ sessionId, title })
    return handle.agent
  }

  /** @param {string} sessionId @param {Wire.NewRouter | null} create @param {string} agentPreset @returns {Promise<Harness.Agent>} */
  async #loadRouter(sessionId, create, agentPreset) {
    const { sessionController, workspaceRegistry } = this.#ctx
    if (this.#isArchived(sessionId)) {
      if (!create) throw new Fault(Fault.GONE, 'it was archived')
      await workspaceRegistry.unarchiveSession(sessionId)
    }
    const { agent, error } = await sessionController.resolveAgent(sessionId)
    if (agent) return agent
    if (error?.code === 'session/writer-held') throw new Fault(Fault.NOT_YET, error.message)
    // Its preset may be missing only for the length of a reload.
    if (error?.code === 'gateway/internal') throw new Error(error.message)
    if (error?.code !== 'session/not-found' || !create) throw new Fault(Fault.GONE, error?.message ?? sessionId)
    await mkdir(create.directory, { recursive: true })
    await sessionController.create({ sessionId, cwd: create.directory, agentPreset })
    await sessionController.rename({ sessionId, title: create.title })
    return this.#loadRouter(sessionId, null, agentPreset)
  }
}
