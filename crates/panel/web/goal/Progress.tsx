// How far a goal is, and the one thing that it waits for.

import type { GoalProgress } from '../api'
import { TicketLink } from '../parts/Links'
import { useScene } from '../state/scene'

/** A row is one link already, so only a page links to the step. */
export function Progress({ goal, linksToStep }: { goal: GoalProgress | null; linksToStep?: boolean }) {
  const { t } = useScene()
  if (!goal) return null
  const { done, total, waitsFor, step } = goal
  return (
    <p className="cg-tags cg-progress">
      {total > 0 && (
        <>
          <progress value={done} max={total} aria-hidden />
          <strong>{t.goal.progress(done, total)}</strong>
        </>
      )}
      {waitsFor && <span>{waitsFor}</span>}
      {linksToStep && waitsFor && step && <TicketLink id={step}>{t.goal.openStep}</TicketLink>}
    </p>
  )
}
