// Where the Harness's page is, for `concierge ticket open`. The Harness chooses its port after the engine has started.

import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

/** @param {Harness.Context} ctx @param {Wire.Welcome} welcome */
export function recordPageAddress(ctx, { workers_directory }) {
  const file = join(workers_directory, '..', 'page-address')
  const port = ctx.get('webServer')?.port
  return port ? writeFile(file, `http://127.0.0.1:${port}`, { mode: 0o600 }) : rm(file, { force: true })
}
