// What keeps the plugin itself from working.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { Notice } from '../parts/Notice'
import { Prose, Told } from '../parts/Prose'
import type { Trouble } from '../state/client'
import { useScene } from '../state/scene'
import { exact } from '../strings/format'

export function TroubleNotice({ trouble, logs, staleAt }: { trouble: Trouble; logs?: string; staleAt?: number }) {
  const { t, refresh } = useScene()
  if (trouble.isUnknownTicket) {
    return (
      <Notice tone="plain" role="status" title={t.inbox.unknownTicket}>
        <p>{t.inbox.unknownTicketHint}</p>
      </Notice>
    )
  }
  const [title, remedy] = t.trouble[trouble.cause]
  return (
    <Notice
      tone="danger"
      role="alert"
      title={title}
      aside={
        <Button variant="outline" size="sm" onClick={refresh}>
          {t.failure.retry}
        </Button>
      }
    >
      <Prose>{remedy}</Prose>
      <p className="cg-code">
        {t.failure.prefix}
        {trouble.message}
      </p>
      {logs && (
        <p className="cg-quiet">
          {t.failure.logs} <code>{logs}</code>
        </p>
      )}
      {staleAt && <p className="cg-quiet">{t.failure.stale(exact(t, staleAt))}</p>}
    </Notice>
  )
}

export function SetupNotices({ warnings, conflict }: { warnings: string[]; conflict?: string }) {
  const { t } = useScene()
  return (
    <>
      {conflict && (
        <Notice tone="danger" title={t.alert.preset}>
          <Told>{conflict}</Told>
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice tone="plain" title={t.warnings.title}>
          <Prose>{t.warnings.hint}</Prose>
          <p className="cg-code">{warnings.join('\n')}</p>
        </Notice>
      )}
    </>
  )
}
