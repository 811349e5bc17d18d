// What the operator has written for a Ticket and not yet sent. It outlives a reload.

import { useCallback, useEffect, useRef, useState } from 'react'
import type { LineComment } from '../api'
import { onRemembered, recall, remember } from './stored'

/** `key` is the diff's name for the line. `view` and `commit` name the diff on which it was made, and its end. */
export type Comment = LineComment & { key: string; view?: string; commit?: string }
export type Draft = { text: string; comments: Comment[] }
export type Edit = (change: (last: Draft) => Draft) => void

export const EMPTY: Draft = { text: '', comments: [] }

const isDraft = (value: unknown): value is Draft =>
  typeof (value as Draft | null)?.text === 'string' && Array.isArray((value as Draft).comments)

export const written = ({ comments }: Draft) => comments.filter(({ text }) => text.trim())

export const storedDraft = (ticket: string) => recall(`draft:${ticket}`, isDraft) ?? EMPTY

export function useDraft(ticket: string): [Draft, Edit] {
  const [draft, setDraft] = useState(() => storedDraft(ticket))
  const latest = useRef(draft)
  // Every tab edits the same draft, so none overwrites what another has added.
  useEffect(
    () =>
      onRemembered(`draft:${ticket}`, () => {
        latest.current = storedDraft(ticket)
        setDraft(latest.current)
      }),
    [ticket],
  )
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
  (view: string, commit: string, edit: Edit): Edit =>
  change =>
    edit(draft => {
      const others = draft.comments.filter(comment => comment.view !== view)
      const next = change({ ...draft, comments: draft.comments.filter(comment => comment.view === view) })
      const own = next.comments.map(comment => (comment.view === view ? comment : { ...comment, view, commit }))
      return { ...next, comments: [...others, ...own] }
    })

/** As much of a line as a comment quotes. Half a surrogate pair would not be valid JSON for the engine. */
export const quoted = (code: string) => Array.from(code.trim()).slice(0, 200).join('')

const inOrder = (draft: Draft) => written(draft).toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)

/** The comments as they are sent, by file and line. */
export const lineComments = (draft: Draft): LineComment[] =>
  inOrder(draft).map(({ path, line, isRemoved, code, text }) => ({
    path,
    line,
    isRemoved,
    code: quoted(code),
    text: text.trim(),
  }))

/** The short name of the commit whose line the comment is on, unless that is the `current` one. */
export const otherCommit = ({ commit }: Comment, current?: string) =>
  current && commit !== current ? commit?.slice(0, 8) : undefined

/** One follow-up for the worker. `current` is the last commit of its work. */
export function compose(draft: Draft, current?: string) {
  const comments = inOrder(draft).map(comment => {
    const { path, line, isRemoved, code, text } = comment
    const commit = otherCommit(comment, current)
    const place = `${path}:${line}${isRemoved ? ' (a removed line)' : ''}${commit ? ` (in commit ${commit})` : ''}`
    return `${place}\n> ${quoted(code)}\n\n${text.trim()}`
  })
  return [draft.text.trim(), ...comments].filter(Boolean).join('\n\n')
}
