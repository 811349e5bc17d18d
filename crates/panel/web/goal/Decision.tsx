// The buttons for a plan that waits. A click counts only for the revision that the page shows.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { TicketAnswer } from '../api'
import { useScene } from '../state/scene'

export function Decision({ page: { ticket, plan } }: { page: TicketAnswer }) {
  const { t, act, isBusy } = useScene()
  if (!plan?.awaitsApproval) return null
  const { id, title } = ticket
  const { revision, steps, dropped } = plan
  const hasApprovedPlan = [...steps, ...dropped].some(step => step.ticket)
  const approve = () => act({ action: 'approve', id, revision }, { about: title })
  const keepApproved = () => act({ action: 'discard', id, revision }, { about: t.goal.newPlan })
  return (
    <>
      <Button variant="primary" size="sm" aria-disabled={isBusy} onClick={approve}>
        {t.goal.approve(revision)}
      </Button>
      {hasApprovedPlan && (
        <Button variant="outline" size="sm" aria-disabled={isBusy} onClick={keepApproved}>
          {t.goal.keepApproved}
        </Button>
      )}
    </>
  )
}
