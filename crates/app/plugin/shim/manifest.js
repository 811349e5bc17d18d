// This package's own manifest. A release is under a scope, so even the package's name is read from here.

import { readFileSync } from 'node:fs'

/** @type {{ name: string, optionalDependencies?: Record<string, string> }} */
export const manifest = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'))
