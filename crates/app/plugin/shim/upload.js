// A form with files. They can be larger than a message to the engine, so it is given their paths.

import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** Another site can post a form here, but cannot add a header. */
const PROOF = 'x-concierge'

/** @param {Request} request */
export const isUpload = ({ headers }) =>
  headers.has(PROOF) && Boolean(headers.get('content-type')?.startsWith('multipart/form-data'))

/** Calls `use` with the form as JSON, and then removes the files. @template T @param {Request} request @param {(json: string) => Promise<T>} use */
export async function withUpload(request, use) {
  const form = await request.formData()
  const folder = await mkdtemp(join(tmpdir(), 'concierge-upload-'))
  try {
    /** @type {Record<string, string>} */
    const fields = {}
    const files = []
    for (const [field, value] of form) {
      // A form turns each line break into CRLF.
      if (typeof value === 'string') fields[field] = value.replaceAll('\r\n', '\n')
      else {
        const path = join(folder, String(files.length))
        await writeFile(path, Buffer.from(await value.arrayBuffer()))
        files.push({ path, name: value.name })
      }
    }
    return await use(JSON.stringify({ ...fields, files }))
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
