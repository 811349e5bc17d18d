import { IconInfoOutlineRegular, IconWarningOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactNode } from 'react'

type Props = {
  tone: 'plain' | 'warning' | 'danger'
  title: string
  role?: 'alert' | 'status'
  aside?: ReactNode
  children?: ReactNode
}

export function Notice({ tone, title, role, aside, children }: Props) {
  const Icon = tone === 'plain' ? IconInfoOutlineRegular : IconWarningOutlineRegular
  return (
    <div className="cg-notice" data-tone={tone} role={role}>
      <Icon size={16} className="cg-notice-icon" />
      <div className="cg-notice-text">
        <strong>{title}</strong>
        {children}
      </div>
      {aside}
    </div>
  )
}
