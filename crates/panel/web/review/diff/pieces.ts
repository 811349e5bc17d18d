// A diff cut into files, and those into pieces that are small enough to be drawn as they come into view.

import { type HunkData, parseDiff } from 'react-diff-view'
import type { ChangedFile } from '../../api'
import { eventsOf, type FileEvent } from './events'

const PIECE_LINES = 100

/** `heading` is set on the first piece of a hunk. */
export type Piece = { hunk: HunkData; heading?: string }
export type DiffFile = ChangedFile & { pieces: Piece[]; events: FileEvent[] }

function cut(hunk: HunkData): Piece[] {
  const count = Math.ceil(hunk.changes.length / PIECE_LINES)
  return Array.from({ length: count }, (_, index) => ({
    hunk: { ...hunk, changes: hunk.changes.slice(index * PIECE_LINES, (index + 1) * PIECE_LINES) },
    heading: index === 0 ? hunk.content : undefined,
  }))
}

/** The names come from `listed`, which is in the same order, since a diff's own are quoted and ambiguous. */
export function filesOf(diff: string, listed: ChangedFile[], isSplit: boolean): DiffFile[] {
  const files: DiffFile[] = []
  let lastHeader = ''
  for (const section of diff.split(/(?<=\n)(?=diff --git )/).filter(text => text.startsWith('diff --git '))) {
    // A diff that was cut at the size limit may end in the middle of a header.
    const [parsed] = /\n@@ .* @@/.test(section) ? parseDiff(section, isSplit ? { nearbySequences: 'zip' } : {}) : []
    const [header, pieces] = [section.slice(0, section.indexOf('\n')), parsed?.hunks.flatMap(cut) ?? []]
    const last = files.at(-1)
    // A file that becomes a link has two sections, and so has a link that becomes a file.
    if (last && header === lastHeader) {
      last.pieces.push(...pieces)
      last.events = eventsOf(section, true)
    } else
      files.push({
        ...(listed[files.length] ?? { path: parsed?.newPath ?? header }),
        pieces,
        events: eventsOf(section),
      })
    lastHeader = header
  }
  return files
}
