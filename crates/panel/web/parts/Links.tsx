import type { ReactNode } from 'react'
import { linkTo } from '../state/route'

export const TicketLink = ({ id, children }: { id: string; children?: string }) => (
  <a className="cg-link" href={linkTo(id)}>
    {children ?? id}
  </a>
)

/** Its link covers the row that it is in. */
export const Title = ({ id, children }: { id: string; children: string }) => (
  <h3 className="cg-title">
    <a href={linkTo(id)}>{children}</a>
  </h3>
)

/** The URL came from outside, and only one for the web may become a link. */
export function WebLink({ url, children }: { url: string; children: ReactNode }) {
  return /^https?:\/\//i.test(url) ? (
    <a className="cg-link" href={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    <span>{children}</span>
  )
}
