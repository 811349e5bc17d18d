// Where the engine for this platform is.

import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

export function binary() {
  const platform = `${process.platform}-${process.arch}`
  const path = fileURLToPath(new URL(`../bin/${platform}/concierge${process.platform === 'win32' ? '.exe' : ''}`, import.meta.url))
  if (!existsSync(path)) throw new Error(`this package has no engine for ${platform}. Build one with \`cargo xtask pack\``)
  return path
}
