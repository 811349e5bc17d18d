import type { ReactNode } from 'react'

type Props = { title: string; count?: number; className?: string; aside?: ReactNode; children: ReactNode }

/** A list at the top of the first screen, under its heading. */
export function Group({ title, count, className = '', aside, children }: Props) {
  return (
    <section className={`cg-group ${className}`} aria-label={title}>
      <header>
        <h2>
          {title} <span className="cg-quiet">{count}</span>
        </h2>
        {aside}
      </header>
      {children}
    </section>
  )
}
