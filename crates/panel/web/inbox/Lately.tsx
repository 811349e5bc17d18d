// The Tickets that need no decision, but that the operator must not lose sight of.

import { useEffect, useState } from 'react'
import type { TicketRow } from '../api'
import { useScene } from '../state/scene'
import { recall, remember } from '../state/stored'
import { Ticket } from '../tickets/Ticket'
import { Group } from './Group'

const SEEN = 'finished-seen'

const isTime = (value: unknown): value is number => typeof value === 'number'

const Rows = ({ tickets }: { tickets: TicketRow[] }) => (
  <ul className="cg-list">
    {tickets.map(ticket => (
      <Ticket key={ticket.id} ticket={ticket} />
    ))}
  </ul>
)

/** A panel may stay open with nobody before it, so only a click says that the operator has looked. */
export function Finished({ tickets }: { tickets: TicketRow[] }) {
  const { t, now } = useScene()
  const [seenAt, setSeenAt] = useState(() => recall(SEEN, isTime) ?? now)
  useEffect(() => remember(SEEN, seenAt), [seenAt])
  const unseen = tickets.filter(({ endedAt }) => (endedAt ?? 0) > seenAt)
  if (unseen.length === 0) return null
  const aside = (
    <button type="button" className="cg-link" onClick={() => setSeenAt(unseen[0]?.endedAt ?? now)}>
      {t.inbox.markSeen}
    </button>
  )
  return (
    <Group title={t.inbox.finished} aside={aside}>
      <Rows tickets={unseen} />
    </Group>
  )
}

export function Paused({ tickets }: { tickets: TicketRow[] }) {
  const { t } = useScene()
  return (
    tickets.length > 0 && (
      <Group title={t.hold.paused}>
        <Rows tickets={tickets} />
      </Group>
    )
  )
}
