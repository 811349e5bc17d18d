// What needs the operator and is no Ticket.

import type { AttentionItem } from '../api'
import { Buttons } from '../parts/Buttons'
import { Notice } from '../parts/Notice'
import { Prose, Told } from '../parts/Prose'
import { useScene } from '../state/scene'
import { label } from '../strings/format'

export function Alert({ alert: { kind, id, why, alert, detail } }: { alert: AttentionItem }) {
  const { t } = useScene()
  const title = label(t.alert, why)
  const buttons =
    kind === 'channel' ? (
      <Buttons id={id} about={t.deliveries.message} actions={['retry', 'drop']} />
    ) : (
      alert && <Buttons id={alert} about={title} actions={['dismiss']} />
    )
  return (
    <Notice tone="plain" title={title} aside={buttons}>
      <Told>{detail}</Told>
    </Notice>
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
