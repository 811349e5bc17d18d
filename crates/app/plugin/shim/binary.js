// Where the engine for this platform is: in this package, or, if that came from the registry, in one of its own.

import { existsSync, readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import { manifest } from './manifest.js'
import { Trouble } from './troubles.js'

const PLATFORM = `${process.platform}-${process.arch}`
const FILE = process.platform === 'win32' ? 'concierge.exe' : 'concierge'
const ENGINES = new URL('../bin/', import.meta.url)
/** How the name of an engine's package begins. */
const PREFIX = `${manifest.name}-`

export const ENGINE = fileURLToPath(new URL(`${PLATFORM}/${FILE}`, ENGINES))

export function binary() {
  if (existsSync(ENGINE)) return ENGINE
  const { optionalDependencies = {} } = manifest
  const published = Object.keys(optionalDependencies).map(name => name.slice(PREFIX.length))
  if (published.includes(PLATFORM)) return installed(PREFIX + PLATFORM)
  const others = existsSync(ENGINES) ? readdirSync(ENGINES).filter(name => name !== PLATFORM) : published
  throw new Trouble('noEngineFor', PLATFORM, others.join(', '))
}

/** pnpm goes on without an optional dependency that it cannot fetch. @param {string} name */
function installed(name) {
  try {
    return createRequire(import.meta.url).resolve(`${name}/${FILE}`)
  } catch {
    throw new Trouble('engineNotInstalled', name)
  }
}
