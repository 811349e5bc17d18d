// The follow-ups that a worker has suggested. One click files each.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { TicketAnswer } from '../api'
import { TicketLink } from '../parts/Links'
import { useScene } from '../state/scene'

export function SuggestedWork({ page: { ticket, followUps } }: { page: TicketAnswer }) {
  const { t, act, isBusy } = useScene()
  const file = (number: number) => act({ action: 'follow_up', id: ticket.id, number }, { about: ticket.title })
  return (
    <ul className="cg-bullets">
      {followUps.map(({ text, filedAs }, index) => (
        <li key={text}>
          <p>{text}</p>
          <div className="cg-actions">
            {filedAs ? (
              <span className="cg-quiet">
                {t.followUps.filedAs} <TicketLink id={filedAs} />
              </span>
            ) : (
              <Button variant="outline" size="sm" aria-disabled={isBusy} onClick={() => file(index + 1)}>
                {t.action.follow_up}
              </Button>
            )}
          </div>
        </li>
      ))}
    </ul>
  )
}
