// For its card of changed files, the Harness runs `git add` in a Session's directory at each turn, with no sandbox. In a
// worker's, that would run whatever the worker has put into `.git/config`. There is no hook or setting for one Session,
// so that git is told that there is no repository. The card then lists only the edits of file tools.

import { existsSync, realpathSync } from 'node:fs'
import { devNull } from 'node:os'
import { parse, sep } from 'node:path'

const GUARDED = Symbol.for('dsh-concierge.guarded')

/**
 * It is not undone when the plugin unloads: the workers' Sessions are still there, and stopping one can start a turn.
 * @param {Harness.Context} ctx @param {string} directory That of all workers.
 */
export function keepGitOutOf(ctx, directory) {
  ctx.inject(['subprocess'], ({ subprocess }) => void (subprocess[GUARDED] ??= guard(subprocess)).add(directory))
}

/** Returns the directories that are guarded, to be added to. @param {Harness.Subprocess} subprocess */
function guard(subprocess) {
  /** @type {Set<string>} */
  const directories = new Set()
  const { spawn } = Object.getPrototypeOf(subprocess)
  subprocess.spawn = function (spec) {
    const isGit = parse(spec.argv[0] ?? '').name === 'git'
    const isRefused = isGit && [...directories].some(directory => real(spec.cwd).startsWith(real(directory) + sep))
    return spawn.call(this, isRefused ? { ...spec, env: { ...spec.env, GIT_DIR: devNull } } : spec)
  }
  return directories
}

/** @param {string} path */
function real(path) {
  return existsSync(path) ? realpathSync.native(path) : path
}
