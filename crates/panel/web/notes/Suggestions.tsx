// A note that a worker has suggested, which waits for the operator's word.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { Note } from '../api'
import { TicketLink } from '../parts/Links'
import { Notice } from '../parts/Notice'
import { useScene } from '../state/scene'
import { useNoteChange } from './change'

export function Suggestion({ note: { number, project, text, suggestedBy, isOutside } }: { note: Note }) {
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
