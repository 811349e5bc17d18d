// What needs the operator and is no Ticket.

import { useState } from 'react'
import type { AttentionItem } from '../api'
import { Buttons } from '../parts/Buttons'
import { Notice } from '../parts/Notice'
import { Prose, Told } from '../parts/Prose'
import { useScene } from '../state/scene'
import { label } from '../strings/format'

/** More would push the Tickets off the screen. */
const AT_FIRST = 3

export function Alerts({ alerts }: { alerts: AttentionItem[] }) {
  const { t } = useScene()
  const [showsAll, setShowsAll] = useState(false)
  const shown = showsAll ? alerts : alerts.slice(0, AT_FIRST)
  const buttons = ({ kind, id, why, alert }: AttentionItem) =>
    kind === 'channel' ? (
      <Buttons
        id={id}
        about={t.deliveries.message}
        undoneBy={why === 'rejected' ? 'retry' : undefined}
        actions={['retry', 'drop']}
      />
    ) : (
      alert && <Buttons id={alert} about={label(t.alert, why)} actions={['dismiss']} />
    )
  return (
    <>
      {shown.map(alert => (
        <Notice key={alert.key} tone="plain" title={label(t.alert, alert.why)} aside={buttons(alert)}>
          <Told>{alert.detail}</Told>
        </Notice>
      ))}
      {shown.length < alerts.length && (
        <button type="button" className="cg-link" onClick={() => setShowsAll(true)}>
          {t.moreAlerts(alerts.length - shown.length)}
        </button>
      )}
    </>
  )
}

export function PausedNotice() {
  const { t } = useScene()
  return (
    <Notice tone="plain" title={t.paused.title} aside={<Buttons actions={['resume']} />}>
      <Prose>{t.paused.hint}</Prose>
    </Notice>
  )
}
