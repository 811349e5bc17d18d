// Changing the notes, with a word on what was done.

import type { NoteOrder } from '../api'
import { changeNotes } from '../state/client'
import { useScene } from '../state/scene'

type Change = NoteOrder & { action: 'add' | 'edit' | 'remove' | 'accept' }

/** The function resolves to whether the change was made. `text` is the note's. */
export function useNoteChange() {
  const { t, attempt } = useScene()
  return async (change: Change, text: string) => {
    const done = await attempt({
      subject: `note:${change.number ?? 'new'}`,
      content: change,
      ask: t.notes.askFor[change.action](String(change.number ?? text)),
      work: key => changeNotes(change, key),
      did: () => t.notes.did[change.action](text),
    })
    return done !== undefined
  }
}
