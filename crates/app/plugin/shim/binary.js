// Where the engine for this platform is.

import { existsSync, readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const PLATFORM = `${process.platform}-${process.arch}`
const ENGINES = new URL('../bin/', import.meta.url)

export const ENGINE = fileURLToPath(new URL(`${PLATFORM}/concierge${process.platform === 'win32' ? '.exe' : ''}`, ENGINES))

export function binary() {
  if (existsSync(ENGINE)) return ENGINE
  const others = existsSync(ENGINES) ? readdirSync(ENGINES).filter(name => name !== PLATFORM) : []
  const has = others.length > 0 ? `, only for ${others.join(', ')}` : ''
  throw new Error(`this package has no engine for ${PLATFORM}${has}. Install the plugin from its git repository, which builds one`)
}
