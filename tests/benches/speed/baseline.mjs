// A plugin with the baselines that are measured inside the Harness.

import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

export const inject = ['webServer', 'sessionController', 'agents', 'agentPresets', 'agentDefaultModel']

const content = [{ type: 'text', text: 'Say hello.' }]

export function apply(ctx) {
  const route = (path, handler) =>
    ctx.effect(() => ctx.webServer.register({ kind: 'prefix', path: `/baseline/${path}`, handler }))
  const answering = work => (req, res) =>
    work(req.url.split('/').pop()).then(
      value => res.end(JSON.stringify(value ?? null)),
      error => res.writeHead(500).end(String(error)),
    )

  route('nothing', (req, res) => req.resume().on('end', () => res.writeHead(202, { 'content-length': 2 }).end('{}')))

  route(
    'session',
    answering(async sessionId => {
      await ctx.sessionController.create({ sessionId, cwd: process.cwd(), agentPreset: 'standard' })
      await ctx.sessionController.prompt(
        { sessionId, requestId: sessionId, mode: 'queue', content },
        new AbortController().signal,
      )
    }),
  )

  // A Session's whole life, as a worker has it: created, named, one turn, unloaded.
  route(
    'life',
    answering(async sessionId => {
      const setup = async scope => void (await ctx.agentPresets.mount(scope, 'standard'))
      const meta = { cwd: process.cwd(), agentPreset: 'standard' }
      const handle = await ctx.agents.create({
        sessionId,
        meta,
        agentOptions: ctx.agentDefaultModel.currentSelection(),
        setup,
      })
      await ctx.sessionController.rename({ sessionId, title: sessionId })
      handle.agent.followup({ id: sessionId, role: 'user', content, source: { kind: 'baseline' } })
      await handle.agent.whenIdle()
      await handle.dispose()
    }),
  )

  route(
    'heap',
    answering(async () => {
      setFlagsFromString('--expose-gc')
      const collect = runInNewContext('gc')
      for (let round = 0; round < 3; round++) await collect({ type: 'major', execution: 'async' })
      return process.memoryUsage().heapUsed
    }),
  )
}
