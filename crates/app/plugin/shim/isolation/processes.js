// Commands, jobs, terminals and searches start through `concierge isolate`, which enters their sandbox.

import { randomUUID } from 'node:crypto'
import { binary } from '../binary.js'
import { real } from '../paths.js'
import { wrap } from '../wrap.js'
import { isLongOutput } from './boxes.js'

/** Under this key, the policy of an engine's command carries its box. */
export const BOX = Symbol('box')
/** A variable holds 32,767 characters on Windows, and 128 kB on Linux. */
const PART_CHARS = 30_000
/** The Harness starts a command as soon as it is confined, unless the call is cancelled. */
const START_PATIENCE_MS = 60_000
const FAILURE = { allowedExitCodes: [125], fatalSignatures: ['concierge isolate: '] }

/** @typedef {{ box: import('./box.js').Box, launch: import('./broker.js').Launch }} Prepared */
/** @type {Map<string, Prepared>} */
const prepared = new Map()

/** @param {Harness.Injected['sandbox']} sandbox @param {import('./boxes.js').Boxes} boxes */
export function isolateCommands(sandbox, boxes) {
  wrap(
    sandbox,
    'confine',
    boxes.directory,
    async (confine, /** @type {string[]} */ argv, { [BOX]: given, ...policy }, signal) => {
      /** @type {Harness.Confined} */
      const confined = await confine(argv, policy, signal)
      const ticket = boxes.ticketAt(policy.workspaceRoot)
      /** @type {import('./box.js').Box | undefined} */
      const box = given ?? (ticket && (await boxes.ofWorker(ticket)))
      if (!box) return confined
      const end = confined.argv.length - argv.length - 1
      if (confined.argv[end] !== '--')
        throw new Error("dsh-concierge cannot isolate a command with this Harness's sandbox")
      const launch = await box.call('launch', {
        runner: confined.argv.slice(0, end),
        also: alsoFor(box, argv.join(' ')),
      })
      const number = randomUUID()
      prepared.set(number, { box, launch })
      setTimeout(() => prepared.delete(number), START_PATIENCE_MS).unref()
      return {
        ...confined,
        argv: [binary(), 'isolate', number, ...argv],
        runnerFailureRules: [...confined.runnerFailureRules, FAILURE],
      }
    },
  )
}

/** The single files that a command may read besides. @param {import('./box.js').Box} box @param {string} command */
export function alsoFor(box, command) {
  const named = command
    .split(/[\s"'`;|&<>()=]+/)
    .filter(word => word.includes('dsh-'))
    .map(real)
  return [...box.also, ...named.filter(isLongOutput)]
}

/** @param {Harness.Injected['subprocess']} subprocess @param {import('./boxes.js').Boxes} boxes */
export function isolateProcesses(subprocess, boxes) {
  /** @param {(spec: Harness.Spawn) => Harness.Process | Promise<Harness.Process>} start @param {Harness.Spawn} spec */
  const isolate = (start, spec) => {
    const [, first, number = ''] = spec.argv
    const command = first === 'isolate' ? prepared.get(number) : undefined
    prepared.delete(number)
    if (command) return startIn(command, spec, start)
    // The Harness starts ripgrep with this option, and with no sandbox.
    if (first !== '--no-config') return start(spec)
    const scope = boxes.scope.getStore()
    if (scope?.box && scope.search) {
      const launch = { ...scope.search, program: real(spec.argv[0] ?? '') }
      return startIn(
        { box: scope.box, launch },
        { ...spec, argv: [binary(), 'isolate', 'search', launch.program, ...spec.argv.slice(1)] },
        start,
      )
    }
    if (scope ? scope.box : boxes.ticketAt(spec.cwd)) throw new Error('dsh-concierge has no sandbox for this search')
    return start(spec)
  }
  wrap(subprocess, 'spawn', boxes.directory, isolate)
  wrap(subprocess, 'spawnTerminal', boxes.directory, isolate)
}

/** @param {Prepared} prepared @param {Harness.Spawn} spec @param {(spec: Harness.Spawn) => Harness.Process | Promise<Harness.Process>} start */
function startIn({ box, launch }, spec, start) {
  const environment = { ...launch.environment, ...(spec.terminalType ? { TERM: spec.terminalType } : {}), ...spec.env }
  // In ASCII, so that no part ends in the middle of a character.
  const json = JSON.stringify({ ...launch, environment }).replaceAll(
    /[\u0080-\uffff]/g,
    unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
  const parts = Array.from({ length: Math.ceil(json.length / PART_CHARS) }, (_, index) => [
    `CONCIERGE_LAUNCH_${index}`,
    json.slice(index * PART_CHARS, (index + 1) * PART_CHARS),
  ])
  const started = start({ ...spec, env: Object.fromEntries(parts) })
  if (started instanceof Promise)
    started.then(
      process => box.adopt(process),
      () => {},
    )
  else box.adopt(started)
  return started
}
