// What the operator has chosen to look at.

import type { ViewParams } from '../api'
import { useKept } from './stored'

export type Selection = Required<ViewParams>
export type Select = (change: Partial<Selection>) => void

const AT_FIRST: Selection = { range: 'all', list: 'all', q: '', page: 1, pageSize: 20, deliveryPage: 1 }

export function useSelection(): [Selection, Select] {
  const [selection, keep] = useKept('selection', AT_FIRST)
  // Another list starts at its first page.
  return [selection, change => keep({ ...selection, page: 'deliveryPage' in change ? selection.page : 1, ...change })]
}

/** A search looks at every Ticket, whatever list was open. */
export const asQuery = (selection: Selection): ViewParams => ({
  ...selection,
  ...(selection.q.trim() && { list: undefined, range: 'all' }),
})
