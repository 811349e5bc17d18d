// Shell commands: the engine's own, which run in a worker's sandbox, and the environment of a worker's.

import { rm } from 'node:fs/promises'
import { BOX } from './isolation/processes.js'

/** @type {Record<string, (name: string, value: string) => string>} */
const EXPORT = {
  bash: (name, value) => `export ${name}='${value.replaceAll("'", String.raw`'\''`)}'; `,
  // PowerShell takes curly quotes for plain ones.
  pwsh: (name, value) => `$env:${name}='${value.replaceAll(/['‘’‚‛]/g, '$&$&')}'; `,
}

export class Commands {
  /** @type {Map<number, AbortController>} */ #running = new Map()
  #ctx
  #rounds
  #boxes

  /** @param {Harness.Context} ctx @param {import('./sessions.js').Sessions} sessions */
  constructor(ctx, sessions) {
    this.#ctx = ctx
    this.#rounds = sessions.rounds
    this.#boxes = sessions.boxes
    ctx.effect(() => () => this.endAll())
    // The Harness lets a plugin add only variables named DSH_*, so the others go in front of the command.
    ctx.on('tools/execute', async (exec, next) => {
      const [write, args] = [EXPORT[exec.name], /** @type {{ command?: unknown } | undefined} */ (exec.arguments)]
      if (!write || !exec.agent || typeof args?.command !== 'string') return next()
      const exports = Object.entries(await sessions.environment(exec.agent)).map(([name, value]) => write(name, value))
      if (exports.length === 0) return next()
      exec.arguments = { ...args, command: exports.join('') + args.command }
      return next().finally(() => (exec.arguments = args))
    })
  }

  /** @param {Wire.RunCommand} params @returns {Promise<Wire.CommandResult>} */
  async run({ id, command, directory, permission, environment, limit_ms, sandbox }) {
    const shell = this.#ctx.get('shell')
    if (!shell) throw new Error('this profile of the Harness has no shell')
    const [ended, limit] = [new AbortController(), AbortSignal.timeout(limit_ms)]
    this.#running.set(id, ended)
    const box = permission === 'danger-full-access' ? undefined : this.#boxes.ofCommand(sandbox)
    // Only Linux's sandbox ends all that was started in it.
    const mark = !box || process.platform !== 'linux' ? this.#rounds.markFor(directory) : {}
    try {
      const spec = shell.resolve({
        command,
        workdir: directory,
        env: { ...sandbox.variables.set, ...environment, ...mark },
        // The Harness's own limit is ten minutes at most.
        onExpiry: 'none',
        signal: AbortSignal.any([ended.signal, limit]),
        sandboxPolicy: { mode: permission, workspaceRoot: directory, [BOX]: box },
      })
      const { exitCode, stdout, stderr } = await (await shell.execute(spec)).result()
      await Promise.allSettled([stdout, stderr].map(({ spillPath }) => spillPath && rm(spillPath)))
      // A command that a shutdown has ended says nothing about the work.
      if (ended.signal.aborted) throw new Error('the command was interrupted')
      const { reached = [], denied = [] } = (await box?.take(exitCode ? `${stdout.text}\n${stderr.text}` : null)) ?? {}
      return {
        exit_code: exitCode,
        timed_out: limit.aborted,
        stdout: stdout.text,
        stderr: stderr.text,
        reached,
        denied,
      }
    } finally {
      if (this.#running.get(id) === ended) this.#running.delete(id)
    }
  }

  /** @param {Wire.EndCommand} params */
  async end({ id }) {
    this.#running.get(id)?.abort()
  }

  endAll() {
    this.#running.forEach(command => command.abort())
  }
}
