// Going through the list page by page. A tour begins when a Ticket is opened from the list, and ends back at the list.

import type { Answer } from '../api'
import { readPanel } from '../state/client'
import { HOME, linkTo } from '../state/route'
import { namesOf, successor } from './items'

/** `at` is the item that is open, or that gets the focus back in the list. */
let tour: { names: string[]; at?: string } | undefined

export function beginTour(answer: Answer, at: string) {
  tour = { names: namesOf(answer), at }
}

/** Returns the item at which it has ended. */
export function endTour() {
  const at = tour?.at
  tour = undefined
  return at
}

export const isOnTour = (ticket?: string) => ticket !== undefined && tour?.at === ticket

function goTo(answer: Answer, at?: string) {
  tour = { names: namesOf(answer), at }
  // A note or an alert has no page, and is decided in the list.
  location.hash = at && answer.inbox.waiting.some(({ id }) => id === at) ? linkTo(at) : HOME
}

/** The latest answer, unless the operator has left the Ticket's page while it came. */
async function lookFrom(ticket: string) {
  const { value } = await readPanel({ pageSize: 1 })
  return location.hash === linkTo(ticket) ? value : undefined
}

/** Opens the next item, if the Ticket waits no longer. `leaving` is called before that. */
export async function moveOnFrom(ticket: string | undefined, leaving: () => void) {
  if (!ticket || !isOnTour(ticket)) return
  const answer = await lookFrom(ticket)
  if (!answer || !tour || namesOf(answer).includes(ticket)) return
  leaving()
  goTo(answer, successor(tour.names, ticket, namesOf(answer)))
}

/** Opens the next or the previous item, with no decision on this one. */
export async function stepFrom(ticket: string, step: number) {
  const answer = await lookFrom(ticket)
  if (!answer) return
  const names = namesOf(answer)
  goTo(answer, names[names.indexOf(ticket) + step])
}
