// All that the shim takes from the Harness, so that a version which lacks some of it is named before it loses any work.
// The type check fails until a member of `harness.d.ts` is listed here too.

/** @template T @typedef {Record<keyof T & string, 1>} Members */
/** @template T @typedef {{ [Name in keyof T]: Members<T[Name]> }} Each */

/** @type {Each<Harness.Services>} */
const REQUIRED = {
  tools: { register: 1, restrict: 1 },
  agents: { get: 1, list: 1, create: 1, resume: 1 },
  sessions: { flush: 1 },
  sessionController: { create: 1, rename: 1, resolveAgent: 1 },
  sessionQuery: { readSession: 1 },
  agentPresets: { register: 1, list: 1, mount: 1 },
  agentDefaultModel: { currentSelection: 1 },
  llm: { stream: 1, listProviders: 1, listModels: 1 },
  permissionPresets: { set: 1 },
  shellEnv: { register: 1 },
  workspaceRegistry: { archivedSessionIds: 1, archiveSession: 1, unarchiveSession: 1 },
}

/** A profile may go without these, but one that is there must be whole. @type {Each<Harness.Optional & Harness.Injected>} */
const OPTIONAL = {
  appReady: { onReady: 1 },
  attachments: { fileHostPath: 1, imageHostPath: 1, saveImage: 1 },
  dshHomePath: {},
  // Only the Harness's version and the place of the config come from it.
  profileContext: /** @type {never} */ ({}),
  jobs: { list: 1 },
  shell: { resolve: 1, execute: 1 },
  sandbox: { confine: 1 },
  sandboxPolicy: { resolve: 1 },
  fs: { resolve: 1, readText: 1, readBytes: 1, readByteRange: 1, streamText: 1, editText: 1, stat: 1, writeText: 1 },
  subprocess: { spawn: 1, spawnTerminal: 1 },
  // It has no port until it listens.
  webServer: /** @type {never} */ ({ register: 1 }),
  connection: { fetch: 1 },
}

/** @type {Members<Harness.Agent>} */
const AGENT = {
  id: 1,
  status: 1,
  session: 1,
  ctx: 1,
  inbox: 1,
  steer: 1,
  followup: 1,
  inject: 1,
  cancel: 1,
  whenIdle: 1,
}
/** @type {Members<Harness.Agent['inbox']>} */
const INBOX = { nextStep: 1, nextTurn: 1, remove: 1 }
/** @type {Members<Harness.Session>} */
const SESSION = { id: 1, header: 1, inheritedEventCount: 1, snapshotEvents: 1 }

export const SERVICES = Object.keys(REQUIRED)

/** @param {string} name @param {unknown} found @param {object} members */
function lackOf(name, found, members) {
  if (!found) return [name]
  return Object.keys(members)
    .filter(member => Reflect.get(found, member) === undefined)
    .map(member => `${name}.${member}`)
}

/** @param {Harness.Context} ctx */
export const hasServices = ctx => SERVICES.every(name => ctx.get(name))

/** @param {Harness.Context} ctx */
export function missingFromServices(ctx) {
  const present = Object.entries(OPTIONAL).filter(([name]) => ctx.get(name))
  return [...Object.entries(REQUIRED), ...present].flatMap(([name, members]) => lackOf(name, ctx.get(name), members))
}

/** These can be seen only once a Session is loaded. @param {Harness.Agent} agent */
export function missingFromAgent(agent) {
  return [
    ...new Set([
      ...lackOf('agent', agent, AGENT),
      ...lackOf('agent.inbox', agent.inbox, INBOX),
      ...lackOf('agent.session', agent.session, SESSION),
    ]),
  ]
}

/** @param {Harness.Context} ctx @param {() => void} then */
export function whenBooted(ctx, then) {
  const boot = ctx.get('appReady')
  if (boot?.onReady) ctx.effect(() => boot.onReady(then))
  else then()
}
