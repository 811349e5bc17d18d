// Builds the package in place. pnpm runs this in a checkout of its own, when the plugin is installed from git.

import { spawnSync } from 'node:child_process'
import { copyFileSync, mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { ENGINE } from './shim/binary.js'

const root = new URL('../../../', import.meta.url)

/** Returns what the command printed. A shell finds `npm.cmd` on Windows. @param {string} command */
function run(command) {
  const { status, stdout } = spawnSync(command, {
    cwd: root,
    shell: true,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  if (status === 0) return stdout
  console.error(
    `${stdout}dsh-concierge: \`${command}\` failed. Installing from git needs Rust (cargo), a C compiler and npm`,
  )
  return process.exit(1)
}

// Cargo says where the binary is, which depends on CARGO_TARGET_DIR and on its config.
const messages = run('cargo build --locked --release --package concierge --message-format=json-render-diagnostics')
const built = messages
  .trim()
  .split('\n')
  .map(line => JSON.parse(line))
  .findLast(message => message.executable)
mkdirSync(dirname(ENGINE), { recursive: true })
copyFileSync(built.executable, ENGINE)
run('npm ci --include=dev --ignore-scripts --no-audit --no-fund')
run('node crates/panel/web/bundle.mjs crates/app/plugin/client.js')
for (const name of ['README.md', 'LICENSE']) copyFileSync(new URL(name, root), new URL(name, import.meta.url))
