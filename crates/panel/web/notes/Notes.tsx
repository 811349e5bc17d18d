// The operator's notes, and the form that adds or edits one.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type FormEvent, useState } from 'react'
import type { Note, Workload } from '../api'
import { EditButtons, FormButtons } from '../parts/Buttons'
import { Choice } from '../parts/Choice'
import { Fold, type Folding } from '../parts/Fold'
import { Table } from '../parts/Table'
import { useScene } from '../state/scene'
import { number } from '../strings/format'
import { useNoteChange } from './change'

/** With no `note`, it adds one. */
function NoteForm({ note, projects, close }: { note?: Note; projects: string[]; close(): void }) {
  const { t } = useScene()
  const change = useNoteChange()
  const send = async (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault()
    const form = new FormData(event.currentTarget)
    const text = String(form.get('text'))
    const project = String(form.get('project') ?? '') || undefined
    if (await change({ action: note ? 'edit' : 'add', number: note?.number, text, project }, text)) close()
  }
  return (
    <form className="cg-form" onSubmit={send} onKeyDown={event => event.key === 'Escape' && close()}>
      <label>
        {t.notes.text}
        <textarea name="text" autoFocus required rows={2} defaultValue={note?.text} />
      </label>
      {!note && <Choice name="project" label={t.detail.project} none={t.notes.allWork} choices={projects} />}
      <FormButtons save={t.notes.save} close={close} />
    </form>
  )
}

export function Notes({ workload, ...folding }: Folding & { workload: Workload }) {
  const { t, canAct } = useScene()
  const change = useNoteChange()
  const [editing, setEditing] = useState<Note | 'new'>()
  const { notes, used, room } = workload.notes
  const edited = editing === 'new' ? undefined : editing
  const row = (note: Note) => (
    <tr key={note.number}>
      <td>{note.number}</td>
      <td>
        <p>{note.text}</p>
        {canAct && (
          <EditButtons
            words={t.notes}
            edit={() => setEditing(note)}
            remove={() => change({ action: 'remove', number: note.number }, note.text)}
          />
        )}
      </td>
      <td>{note.project ?? t.notes.allWork}</td>
    </tr>
  )
  return (
    <Fold title={t.notes.title} note={notes.length} {...folding}>
      <p className="cg-quiet">
        {t.notes.hint} {t.notes.room(number(t, used), number(t, room))}
      </p>
      {notes.length > 0 && (
        <Table columns={t.notes.columns} widths={[12, 66, 22]}>
          {notes.map(row)}
        </Table>
      )}
      {editing && (
        <NoteForm key={edited?.number} note={edited} projects={workload.projects} close={() => setEditing(undefined)} />
      )}
      {canAct && !editing && (
        <div className="cg-actions">
          <Button variant="outline" size="sm" onClick={() => setEditing('new')}>
            {t.notes.add}
          </Button>
        </div>
      )}
    </Fold>
  )
}
