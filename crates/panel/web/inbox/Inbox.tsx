// One list of everything that waits for the operator.

import { type MouseEvent, useLayoutEffect, useRef, useState } from 'react'
import type { Answer } from '../api'
import { Suggestion } from '../notes/Suggestions'
import { Alert } from '../sections/Alerts'
import { allWaiting, ticketsWaiting } from '../state/count'
import { linkTo } from '../state/route'
import { useScene } from '../state/scene'
import { Ticket } from '../tickets/Ticket'
import { Group } from './Group'
import { alertsOf, nameOfAlert, nameOfNote, namesOf, successor } from './items'
import { itemNamed, nameAround } from './keyboard'
import { beginTour } from './tour'

/** An outage can raise alerts by the dozen. */
const ALERTS_AT_FIRST = 3

/** When the item with the focus has been decided, the next one gets the focus. Returns the props of the list. */
function useFocusOnNext(names: string[]) {
  const ref = useRef<HTMLUListElement>(null)
  const focused = useRef<string>()
  const before = useRef(names)
  useLayoutEffect(() => {
    const left = focused.current
    if (left && !names.includes(left)) {
      focused.current = undefined
      const next = itemNamed(ref.current, successor(before.current, left, names))
      const heir = next ?? ref.current?.closest<HTMLElement>('.cg-page')
      if (document.activeElement === document.body) heir?.focus({ preventScroll: true })
    }
    before.current = names
  })
  return { ref, onFocus: ({ target }: { target: EventTarget }) => void (focused.current = nameAround(target)) }
}

/** `showAll` opens the list of Tickets that need the operator, which has pages. */
export function Inbox({ answer, showAll }: { answer: Answer; showAll(): void }) {
  const { t } = useScene()
  const [showsAllAlerts, setShowsAllAlerts] = useState(false)
  const { waiting } = answer.inbox
  const [names, alerts] = [namesOf(answer), alertsOf(answer)]
  const shownAlerts = showsAllAlerts ? alerts : alerts.slice(0, ALERTS_AT_FIRST)
  const unlisted = ticketsWaiting(answer) - waiting.length
  const list = useFocusOnNext(names)
  const opened = ({ target }: MouseEvent) => {
    const name = nameAround(target)
    if (name && (target as Element).closest('a')?.hash === linkTo(name)) beginTour(answer, name)
  }
  const hint = names.length > 0 && <p className="cg-quiet cg-keys">{t.inbox.keys}</p>
  return (
    <Group className="cg-inbox" title={t.inbox.title} count={allWaiting(answer)} aside={hint}>
      <ul className="cg-list" onClickCapture={opened} {...list}>
        {waiting.map(ticket => (
          <Ticket key={ticket.id} ticket={ticket} isItem />
        ))}
        {answer.workload.notes.suggestions.map(note => (
          <li key={note.number} data-item={nameOfNote(note)} tabIndex={-1}>
            <Suggestion note={note} />
          </li>
        ))}
        {shownAlerts.map(alert => (
          <li key={alert.key} data-item={nameOfAlert(alert)} tabIndex={-1}>
            <Alert alert={alert} />
          </li>
        ))}
      </ul>
      {allWaiting(answer) === 0 && <p className="cg-quiet">{t.empty.attention}</p>}
      {shownAlerts.length < alerts.length && (
        <button type="button" className="cg-link" onClick={() => setShowsAllAlerts(true)}>
          {t.moreAlerts(alerts.length - shownAlerts.length)}
        </button>
      )}{' '}
      {unlisted > 0 && (
        <button type="button" className="cg-link" onClick={showAll}>
          {t.tickets.earlier(unlisted)}
        </button>
      )}
    </Group>
  )
}
