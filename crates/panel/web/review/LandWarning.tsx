import { type MouseEvent, type ReactNode, useState } from 'react'
import { storedDraft, written } from '../state/draft'
import { useScene } from '../state/scene'

/** Goes around a Land button. While something written for the Ticket is unsent, the first click only says so. */
export function LandWarning({ ticket, children }: { ticket: string; children: ReactNode }) {
  const { t } = useScene()
  const [unsent, setUnsent] = useState<number>()
  const intercept = (event: MouseEvent) => {
    const draft = storedDraft(ticket)
    const comments = written(draft).length
    if (comments === 0 && !draft.text.trim()) return setUnsent(undefined)
    // The second half of a double click has not read the warning.
    if (unsent === comments && event.detail < 2) return
    event.stopPropagation()
    setUnsent(comments)
  }
  return (
    <>
      <span onClickCapture={intercept}>{children}</span>
      {unsent !== undefined && (
        <span className="cg-problem" role="alert">
          {t.page.unsent(unsent)}
        </span>
      )}
    </>
  )
}
