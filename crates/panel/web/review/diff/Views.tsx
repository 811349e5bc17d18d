// Which diff a page shows: the result's whole change, or the difference of two revisions.

import { useState } from 'react'
import type { Changes as Listed, RevisionView, TicketAnswer } from '../../api'
import { Told } from '../../parts/Prose'
import { readComparison } from '../../state/client'
import type { Comment, Edit } from '../../state/draft'
import { useLive } from '../../state/live'
import { useScene } from '../../state/scene'
import { Changes } from './Changes'

type Pair = { from: number; to: number }
type Drafting = { comments: Comment[]; edit?: Edit }

function Compared({
  ticket,
  pair: { from, to },
  revisions,
  ...drafting
}: Drafting & { ticket: string; pair: Pair; revisions: RevisionView[] }) {
  const { t } = useScene()
  const { value, trouble, isOfEarlierRead } = useLive(
    ['comparison', ticket, from, to, t.locale],
    () => readComparison(ticket, from, to),
    '',
  )
  const sent = (to === from + 1 && revisions[to - 1]?.comments) || []
  if (!value || isOfEarlierRead) {
    return trouble ? <Told className="cg-problem">{trouble.message}</Told> : <p className="cg-quiet">{t.loading}</p>
  }
  if (value.changes.filesTotal === 0 && sent.length === 0) return <p className="cg-quiet">{t.revisions.same}</p>
  // The later revision's result has kept the pictures.
  const keeper = revisions[Math.max(from, to) - 1]?.ticket ?? ticket
  return <Changes ticket={keeper} changes={value.changes} diff={value.diff} sent={sent} {...drafting} />
}

export function Views({
  page: { ticket, wholeResult },
  changes,
  ...drafting
}: Drafting & { page: TicketAnswer; changes: Listed }) {
  const { t } = useScene()
  const revisions = wholeResult?.revisions ?? []
  const own = revisions.find(revision => revision.ticket === ticket.id)
  const since = own && own.number > 1 ? { from: own.number - 1, to: own.number } : undefined
  // Once the merge queue has changed or landed the result, the last comments are no longer the news.
  const hasLanded = ticket.state === 'landed' || ticket.state === 'reverted'
  const hasComeBack = own && !own.isForQueue && !revisions[own.number]?.isForQueue && !hasLanded
  const [choice, choose] = useState<Pair | 'whole' | 'since'>()
  const view = choice ?? (since && hasComeBack ? 'since' : 'whole')
  const pair = typeof view === 'object' ? view : view === 'since' ? since : undefined
  const chip = (label: string, isPressed: boolean, next: typeof view) => (
    <button type="button" className="cg-chip" aria-pressed={isPressed} onClick={() => choose(next)}>
      {label}
    </button>
  )
  const select = (side: keyof Pair, chosen: Pair) => (
    <label>
      {t.revisions[side]}
      <select value={chosen[side]} onChange={({ target }) => choose({ ...chosen, [side]: Number(target.value) })}>
        {revisions.map(({ number }) => (
          <option key={number} value={number}>
            {t.revisions.name(number)}
          </option>
        ))}
      </select>
    </label>
  )
  return (
    <>
      {revisions.length > 1 && (
        <div className="cg-views">
          {since && chip(t.revisions.since(since.from), view === 'since', 'since')}
          {chip(t.revisions.whole, view === 'whole', 'whole')}
          {chip(t.revisions.compare, typeof view === 'object', { from: 1, to: revisions.length })}
          {typeof view === 'object' && select('from', view)}
          {typeof view === 'object' && select('to', view)}
        </div>
      )}
      {pair ? (
        <Compared
          key={`${pair.from}-${pair.to}`}
          ticket={ticket.id}
          pair={pair}
          revisions={revisions}
          comments={drafting.comments}
          edit={pair.to === own?.number ? drafting.edit : undefined}
        />
      ) : (
        <Changes ticket={ticket.id} changes={changes} sent={[]} {...drafting} />
      )}
    </>
  )
}
