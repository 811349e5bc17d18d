import { existsSync, realpathSync } from 'node:fs'
import { sep } from 'node:path'

/** A path that does not exist stays as it is. @param {string} path */
export const real = path => (existsSync(path) ? realpathSync.native(path) : path)

/** @param {string} path @param {string} folder */
export const isInside = (path, folder) => path.startsWith(folder + sep)
