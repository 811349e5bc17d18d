// Finding the lines of the comments that asked for a revision, in the difference from the revision before it.

import type { ChangeData } from 'react-diff-view'
import type { LineComment } from '../../api'
import { quoted } from '../../state/draft'
import type { DiffFile } from './pieces'

/** The code must match too, since a comment may have been made on the page of an older revision. */
export function isOn(comment: LineComment, change: ChangeData) {
  if (comment.isRemoved || change.type === 'insert') return false
  const line = change.type === 'normal' ? change.oldLineNumber : change.lineNumber
  return line === comment.line && quoted(change.content) === comment.code
}

export const isIn = (comment: LineComment, file: DiffFile) => comment.path === (file.renamedFrom ?? file.path)

export const hasLine = (comment: LineComment, files: DiffFile[]) =>
  files.some(
    file => isIn(comment, file) && file.pieces.some(({ hunk }) => hunk.changes.some(change => isOn(comment, change))),
  )
