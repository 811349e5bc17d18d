// What the operator has written for a Ticket and not yet sent. It outlives a reload.

import { useCallback, useRef, useState } from 'react'
import { recall, remember } from './stored'

/** `key` is the diff's name for the line. */
export type Comment = { path: string; key: string; line: number; isRemoved: boolean; code: string; text: string }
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

/** One follow-up for the worker. */
export function compose(draft: Draft) {
  const inOrder = written(draft).toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
  const comments = inOrder.map(
    ({ path, line, isRemoved, code, text }) =>
      `${path}:${line}${isRemoved ? ' (a removed line)' : ''}\n> ${code.trim().slice(0, 200)}\n\n${text.trim()}`,
  )
  return [draft.text.trim(), ...comments].filter(Boolean).join('\n\n')
}
