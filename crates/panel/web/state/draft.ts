// What the operator has written for a Ticket and not yet sent. It outlives a reload.

import { useCallback, useRef, useState } from 'react'
import type { LineComment } from '../api'
import { recall, remember } from './stored'

/** `key` is the diff's name for the line. `view` names the comparison of revisions on which it was made, if any. */
export type Comment = LineComment & { key: string; view?: string }
export type Draft = { text: string; comments: Comment[] }
export type Edit = (change: (last: Draft) => Draft) => void

export const EMPTY: Draft = { text: '', comments: [] }

const isDraft = (value: unknown): value is Draft =>
  typeof (value as Draft | null)?.text === 'string' && Array.isArray((value as Draft).comments)

export const written = ({ comments }: Draft) => comments.filter(({ text }) => text.trim())

export function useDraft(ticket: string): [Draft, Edit] {
  const [draft, setDraft] = useState(() => recall(`draft:${ticket}`, isDraft) ?? EMPTY)
  const latest = useRef(draft)
  // It is stored at once, since sending it leaves the page.
  const edit = useCallback<Edit>(
    change => {
      const next = (latest.current = change(latest.current))
      remember(`draft:${ticket}`, next.text || next.comments.length ? next : undefined)
      setDraft(next)
    },
    [ticket],
  )
  return [draft, edit]
}

/** Edits only the comments of one view, because two diffs give the same key to different lines. */
export const within =
  (view: string | undefined, edit: Edit): Edit =>
  change =>
    edit(draft => {
      const others = draft.comments.filter(comment => comment.view !== view)
      const next = change({ ...draft, comments: draft.comments.filter(comment => comment.view === view) })
      const own = next.comments.map(comment => (comment.view === view ? comment : { ...comment, view }))
      return { ...next, comments: [...others, ...own] }
    })

/** As much of a line as a comment quotes. Half a surrogate pair would not be valid JSON for the engine. */
export const quoted = (code: string) => Array.from(code.trim()).slice(0, 200).join('')

/** The comments as they are sent, by file and line. */
export const lineComments = (draft: Draft): LineComment[] =>
  written(draft)
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map(({ path, line, isRemoved, code, text }) => ({ path, line, isRemoved, code: quoted(code), text: text.trim() }))

/** One follow-up for the worker. */
export function compose(draft: Draft) {
  const comments = lineComments(draft).map(
    ({ path, line, isRemoved, code, text }) =>
      `${path}:${line}${isRemoved ? ' (a removed line)' : ''}\n> ${code}\n\n${text}`,
  )
  return [draft.text.trim(), ...comments].filter(Boolean).join('\n\n')
}
