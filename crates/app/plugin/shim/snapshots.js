// For its card of changed files, the Harness runs `git add` in a Session's directory at each turn, with no sandbox. In a
// worker's, that would run whatever the worker has put into `.git/config`. There is no hook or setting for one Session,
// so that git is told that there is no repository. The card then lists only the edits of file tools.

import { devNull } from 'node:os'
import { parse } from 'node:path'
import { isInside, real } from './paths.js'
import { wrap } from './wrap.js'

/** @param {Harness.Context} ctx @param {string} directory That of all workers. */
export function keepGitOutOf(ctx, directory) {
  ctx.inject(['subprocess'], ({ subprocess }) =>
    wrap(subprocess, 'spawn', `git ${directory}`, (spawn, /** @type {Harness.Spawn} */ spec) => {
      const isRefused = parse(spec.argv[0] ?? '').name === 'git' && isInside(real(spec.cwd), real(directory))
      return spawn(isRefused ? { ...spec, env: { ...spec.env, GIT_DIR: devNull } } : spec)
    }),
  )
}
