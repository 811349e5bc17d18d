// What a Ticket made, and the Tickets that it follows or was followed by.

import type { TicketRow } from '../api'
import { TicketLink, WebLink } from '../parts/Links'
import { useScene } from '../state/scene'

const FILES_SHOWN = 4

export function Relations({ ticket }: { ticket: TicketRow }) {
  const { t } = useScene()
  const { evidence, leads, reopenedFrom, reopenedAs, continues, branch, unchecked, pullRequest } = ticket
  const { preview, reverts, landing, partOf } = ticket
  // Landing removes the branch.
  const hasLanded = landing?.state === 'landed' || landing?.state === 'reverted'
  return (
    <p className="cg-tags cg-quiet">
      {evidence.slice(0, FILES_SHOWN).map((name, index) => (
        <code key={index} className="cg-token">
          {name}
        </code>
      ))}
      {evidence.length > FILES_SHOWN && <span>+{evidence.length - FILES_SHOWN}</span>}
      {branch && !hasLanded && (
        <span>
          {t.detail.branch} <code>{branch}</code>
        </span>
      )}
      {unchecked && (
        <span>
          {t.detail.unchecked} <code>{unchecked}</code>
        </span>
      )}
      {pullRequest && <WebLink url={pullRequest}>{t.detail.pullRequest}</WebLink>}
      {preview?.url && <WebLink url={preview.url}>{t.preview.open}</WebLink>}
      {partOf && (
        <span>
          {t.goal.ofThis} <TicketLink id={partOf} />
        </span>
      )}
      {reverts && (
        <span>
          {t.revert.ofOther} <TicketLink id={reverts} />
        </span>
      )}
      {landing?.revert && (
        <span>
          {t.revert.ofThis} <TicketLink id={landing.revert} />
        </span>
      )}
      {leads.length > 0 && <span>{t.tickets.leads(leads.length)}</span>}
      {reopenedFrom && (
        <span>
          {t.tickets.reopenedFrom} <TicketLink id={reopenedFrom} />
        </span>
      )}
      {reopenedAs && (
        <span>
          {t.tickets.reopenedAs} <TicketLink id={reopenedAs} />
        </span>
      )}
      {continues && (
        <span>
          {t.tickets.continues} <TicketLink id={continues} />
        </span>
      )}
    </p>
  )
}
