// The Harness's wheel lacks its Landlock runner. This plugin gives it the one that an installation from npm has.

import { launcherPath } from '@deepseek-ai/node-addon-system/landlock-run'

export const inject = ['sandbox']

export function apply({ sandbox }) {
  sandbox.internals.landlockLauncher = launcherPath()
}
