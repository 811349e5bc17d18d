// Holds workers and their subagents to their sandbox: which tools they have, and what those may reach.

import { resolve } from 'node:path'
import { filesOf } from '../attachments.js'
import { reason } from '../engine.js'
import { real } from '../paths.js'
import { isolateFiles } from './files.js'
import { alsoFor, isolateCommands, isolateProcesses } from './processes.js'

const READING = ['read', 'read_image']
const WRITING = ['write', 'edit']
const SEARCHING = ['grep', 'glob']
const RUNNING = ['bash', 'pwsh', 'job_output']
/** Of a failed command's output, for the hint at what it lacked. */
const LAST_CHARS = 20_000

/** @typedef {import('./box.js').Box} Box */

/** A preset may bring services of its own, so this is also called with each worker's context. @param {Harness.Context} ctx @param {import('./boxes.js').Boxes} boxes */
export function wrapServices(ctx, boxes) {
  const [sandbox, subprocess, fs] = [ctx.get('sandbox'), ctx.get('subprocess'), ctx.get('fs')]
  if (sandbox) isolateCommands(sandbox, boxes)
  if (subprocess) isolateProcesses(subprocess, boxes)
  if (fs) isolateFiles(fs, boxes)
}

/** @param {Box} box @param {string} name */
function hasTool({ rules }, name) {
  return rules.tools.some(pattern => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern))
}

/** @param {Harness.Context} ctx @param {import('../sessions.js').Sessions} sessions @param {string} workerPrefix */
export function isolateWorkers(ctx, sessions, workerPrefix) {
  const { boxes } = sessions
  for (const name of /** @type {const} */ (['sandbox', 'subprocess', 'fs']))
    ctx.inject([name], () => wrapServices(ctx, boxes))
  /** Tools that exist, and that some worker was not shown. @type {Set<string>} */
  const withheld = new Set()
  /** Unset for any other Session, and under full access. @param {Harness.Agent | undefined} agent */
  const boxOf = async agent => {
    if (!agent || ![agent.id, ...(await sessions.ancestors(agent))].some(id => id.startsWith(workerPrefix)))
      return undefined
    if (ctx.get('sandboxPolicy')?.resolve({ session: agent.session }).mode === 'danger-full-access') return undefined
    const ticket = boxes.ticketAt(agent.session.header.cwd ?? '')
    if (!ticket) throw new Error("dsh-concierge has no sandbox for a worker's Session outside its Ticket's directory")
    return boxes.ofWorker(ticket)
  }
  /** @param {Box} box @param {Harness.Agent} agent @param {Harness.Execution} exec */
  const refusal = async (box, agent, { name, arguments: args }) => {
    const { url, path, cwd } = Object(args)
    const own = box.rules.directory
    if (!hasTool(box, name))
      return withheld.has(name) ? boxes.report(box, await box.call('refuse_tool', name)) : `unknown tool "${name}"`
    // A subagent could write wherever it is started.
    if (name.startsWith('subagent') && cwd && resolve(own, String(cwd)) !== resolve(own))
      return `A subagent works in your own directory, ${own}. Leave out cwd.`
    if (name === 'web_fetch') return boxes.report(box, await box.call('check_fetch', String(url)))
    for (const file of filesOf(ctx, agent, sessions.trailOf(agent)).attached)
      if (file.path) box.also.add(real(file.path))
    return SEARCHING.includes(name) && typeof path === 'string'
      ? boxes.refuseFile(box, real(resolve(own, path)))
      : undefined
  }

  ctx.on(
    'agent/created',
    ({ agent }) => void (boxes.ticketAt(agent.session.header.cwd ?? '') && wrapServices(agent.ctx, boxes)),
  )
  ctx.on('system-prompt/assemble', async (_, { agent }, next) => {
    const [assembly, box] = [await next(), await boxOf(agent).catch(() => undefined)]
    if (!box) return assembly
    for (const { name } of assembly.tools) if (!hasTool(box, name)) withheld.add(name)
    return { ...assembly, tools: assembly.tools.filter(({ name }) => hasTool(box, name)) }
  })
  ctx.on('tools/pre-execute', async (exec, next) => {
    const words = await boxOf(exec.agent)
      .then(box => box && exec.agent && refusal(box, exec.agent, exec))
      .catch(reason)
    return words ? { kind: 'deny', reason: words } : next()
  })
  ctx.on('tools/execute', async ({ name, agent, arguments: args }, next) => {
    if (![READING, WRITING, SEARCHING].some(names => names.includes(name))) return next()
    const box = await boxOf(agent)
    const isSearch = box && SEARCHING.includes(name)
    const search = isSearch
      ? await box.call('launch', { runner: await boxes.runner(), also: alsoFor(box, String(Object(args).path)) })
      : undefined
    return boxes.scope.run({ box, search, writes: WRITING.includes(name) }, next)
  })
  ctx.on(
    'tools/post-execute',
    async ({ name, agent }, { content, value }, next) => {
      const box = RUNNING.includes(name) ? await boxOf(agent).catch(() => undefined) : undefined
      const decision = await next()
      if (!box) return decision
      const output = content.map(block => (block.type === 'text' ? block.text : '')).join('\n')
      const words = boxes.report(box, await box.take(Object(value).exitCode ? output.slice(-LAST_CHARS) : null))
      if (!words || decision.kind !== 'accept' || 'value' in decision) return decision
      return { ...decision, content: [...(decision.content ?? content), { type: 'text', text: `\n${words}` }] }
    },
    { prepend: true },
  )
}
