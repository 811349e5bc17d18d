// What a Ticket made, and the Tickets that it follows or was followed by.

import type { TicketRow } from '../api'
import { useScene } from '../state/scene'

const FILES_SHOWN = 4

export function PullRequest({ url, children }: { url: string; children: string }) {
  // The URL came from a server, and only one for the web may become a link.
  return /^https?:\/\//i.test(url) ? <a className="cg-link" href={url} target="_blank" rel="noreferrer">{children}</a> : <span>{url}</span>
}

export function Relations({ ticket }: { ticket: TicketRow }) {
  const { t } = useScene()
  const { evidence, leads, reopenedFrom, reopenedAs, continues, branch, unchecked, checkedInClone, pullRequest } = ticket
  return (
    <p className="cg-tags cg-quiet">
      {evidence.slice(0, FILES_SHOWN).map((name, index) => <code key={index} className="cg-token">{name}</code>)}
      {evidence.length > FILES_SHOWN && <span>+{evidence.length - FILES_SHOWN}</span>}
      {branch && <span>{t.detail.branch} <code>{branch}</code></span>}
      {unchecked && <span>{t.detail.unchecked} <code>{unchecked}</code></span>}
      {checkedInClone && <span>{t.detail.checkedInClone}</span>}
      {pullRequest && <PullRequest url={pullRequest}>{t.detail.pullRequest}</PullRequest>}
      {leads.length > 0 && <span>{t.tickets.leads(leads.length)}</span>}
      {reopenedFrom && <span>{t.tickets.reopenedFrom} <code>{reopenedFrom}</code></span>}
      {reopenedAs && <span>{t.tickets.reopenedAs} <code>{reopenedAs}</code></span>}
      {continues && <span>{t.tickets.continues} <code>{continues}</code></span>}
    </p>
  )
}
