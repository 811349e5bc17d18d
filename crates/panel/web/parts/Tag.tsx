import type { ReactNode } from 'react'

export type Tone = 'outline' | 'neutral' | 'info' | 'success' | 'warning' | 'danger'

/** The Harness's own is too pale to read, and does not wrap. */
export const Tag = ({ tone = 'outline', children }: { tone?: Tone; children: ReactNode }) => (
  <span className="cg-tag" data-tone={tone}>
    {children}
  </span>
)
