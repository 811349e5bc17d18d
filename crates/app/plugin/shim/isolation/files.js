// The Harness reads files in its own process: for the file tools, for `AGENTS.md` and for skills.

import { mkdtemp, open, readFile, readlink, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { wrap } from '../wrap.js'
import { isOwn } from './boxes.js'

/** Linux's flag for a descriptor that only names a file. Opening a pipe or a device with it has no effect. */
const O_PATH = 0o10000000

/** @typedef {import('./box.js').Box} Box */

/** @param {Harness.Injected['fs']} fs @param {import('./boxes.js').Boxes} boxes */
export function isolateFiles(fs, boxes) {
  /** That of the tool's caller. Outside a tool, that of the directory which is read. @param {(string | undefined)[]} paths */
  const boxFor = async (...paths) => {
    const scope = boxes.scope.getStore()
    const ticket = scope ? undefined : paths.map(path => path && boxes.ticketAt(path)).find(Boolean)
    return ticket && !boxes.isFree(ticket) ? boxes.ofWorker(ticket) : scope?.box
  }
  /** @param {Box} box @param {string} path */
  const check = async (box, path) => {
    const words = await boxes.refuseFile(box, path)
    if (words) throw new Error(words)
  }
  /** A job could swap a link in after the check. So the file is opened first, and that very file is checked and read. @param {Box} box @param {Harness.Target} target */
  const pin = async (box, target) => {
    const handle = process.platform === 'linux' ? await open(target.targetKey, O_PATH) : undefined
    const targetKey = handle ? `/proc/self/fd/${handle.fd}` : await realpath(target.targetKey)
    const close = async () => handle?.close()
    try {
      await check(box, handle ? await readlink(targetKey) : targetKey)
    } catch (error) {
      await close()
      throw error
    }
    return { pinned: { ...target, targetKey }, close }
  }

  wrap(fs, 'resolve', boxes.directory, async (resolve, path, options) => {
    /** @type {Harness.Target} */
    const target = await resolve(path, options)
    const box = await boxFor(options?.cwd, target.displayPath)
    if (box && boxes.scope.getStore()?.writes && !isOwn(box, target.targetKey)) {
      throw new Error(
        `cannot write "${target.displayPath}": file access denied. Your sandbox lets you write only in ${box.rules.directory}`,
      )
    }
    if (box) await check(box, target.targetKey)
    return target
  })
  for (const method of ['readText', 'readBytes', 'readByteRange']) {
    wrap(fs, method, boxes.directory, async (read, /** @type {Harness.Target} */ target, ...rest) => {
      const box = await boxFor(target.displayPath)
      if (!box) return read(target, ...rest)
      const { pinned, close } = await pin(box, target)
      return read(pinned, ...rest).finally(close)
    })
  }
  wrap(fs, 'streamText', boxes.directory, async (stream, /** @type {Harness.Target} */ target, ...rest) => {
    const box = await boxFor(target.displayPath)
    if (!box) return stream(target, ...rest)
    return (async function* () {
      const { pinned, close } = await pin(box, target)
      try {
        yield* await stream(pinned, ...rest)
      } finally {
        await close()
      }
    })()
  })
  // The Harness finds the file by its name again for an edit, so that is made on a copy of what was checked.
  wrap(
    fs,
    'editText',
    boxes.directory,
    async (edit, /** @type {Harness.Target} */ target, change, expected, signal, policy) => {
      const box = await boxFor(target.displayPath)
      const found = box && policy?.mode === 'workspace-write' ? await fs.stat(target) : undefined
      if (!box || found?.type !== 'file') return edit(target, change, expected, signal, policy)
      const folder = await mkdtemp(join(tmpdir(), 'concierge-edit-'))
      const copy = join(folder, 'file')
      try {
        const { pinned, close } = await pin(box, target)
        await writeFile(copy, await readFile(pinned.targetKey).finally(close))
        const { before, after } = await boxes.scope.run({}, () =>
          edit({ targetKey: copy, displayPath: copy }, change, undefined, signal, policy),
        )
        const unchanged = { kind: 'replaceIfVersion', version: expected?.version ?? found.version }
        const { version } = await fs.writeText(target, await readFile(copy, 'utf8'), unchanged, signal, policy)
        return { version, before, after }
      } catch (error) {
        throw error instanceof Error
          ? Object.assign(error, { message: error.message.replaceAll(copy, () => target.displayPath) })
          : error
      } finally {
        await rm(folder, { recursive: true })
      }
    },
  )
}
