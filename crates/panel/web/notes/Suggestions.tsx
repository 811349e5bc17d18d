// The notes that workers have suggested. They stand with the alerts, since each waits for the operator's word.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { Note } from '../api'
import { TicketLink } from '../parts/Links'
import { Notice } from '../parts/Notice'
import { useScene } from '../state/scene'
import { useNoteChange } from './change'

/** More would push the Tickets off the screen. */
const AT_FIRST = 2

function Suggestion({ note: { number, project, text, suggestedBy, isOutside } }: { note: Note }) {
  const { t, isBusy } = useScene()
  const change = useNoteChange()
  const buttons = (
    <div className="cg-actions">
      {(['accept', 'remove'] as const).map(action => (
        <Button
          key={action}
          variant="outline"
          size="sm"
          aria-disabled={isBusy}
          onClick={() => change({ action, number }, text)}
        >
          {action === 'accept' ? t.notes.accept : t.notes.refuse}
        </Button>
      ))}
    </div>
  )
  return (
    <Notice
      tone={isOutside ? 'warning' : 'plain'}
      title={isOutside ? t.notes.suggestedOutside : t.notes.suggested}
      aside={buttons}
    >
      <p>{text}</p>
      <p className="cg-facts">
        <span>{project ?? t.notes.allWork}</span>
        {suggestedBy.map(id => (
          <TicketLink key={id} id={id} />
        ))}
      </p>
    </Notice>
  )
}

export function Suggestions({ suggestions }: { suggestions: Note[] }) {
  const { t } = useScene()
  const [showsAll, setShowsAll] = useState(false)
  const shown = showsAll ? suggestions : suggestions.slice(0, AT_FIRST)
  return (
    <>
      {shown.map(note => (
        <Suggestion key={note.number} note={note} />
      ))}
      {shown.length < suggestions.length && (
        <button type="button" className="cg-link" onClick={() => setShowsAll(true)}>
          {t.notes.more(suggestions.length - shown.length)}
        </button>
      )}
    </>
  )
}
