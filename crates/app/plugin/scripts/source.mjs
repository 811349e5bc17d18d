// The JavaScript plugin's command line, which is now `concierge source`.

import { spawnSync } from 'node:child_process'
import { binary } from '../shim/binary.js'

const { status } = spawnSync(binary(), ['--json', 'source', ...process.argv.slice(2)], { stdio: 'inherit' })
process.exitCode = status === 0 ? 0 : 1
