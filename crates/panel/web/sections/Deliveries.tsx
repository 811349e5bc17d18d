// The messages that have not arrived.

import { Tag } from '@deepseek-ai/dsh-client-ui-primitives'
import type { Channels, DeliveryRow } from '../api'
import { Buttons } from '../parts/Buttons'
import { Fold, type Folding } from '../parts/Fold'
import { Pager } from '../parts/Pager'
import { Prose } from '../parts/Prose'
import { Table } from '../parts/Table'
import { useScene } from '../state/scene'
import { ahead } from '../strings/format'

function Delivery({ message, isDropped }: { message: DeliveryRow; isDropped: boolean }) {
  const { t, now } = useScene()
  return (
    <tr>
      <td>
        <p className="cg-clamp">{message.text}</p>
        <p className="cg-facts"><span>{message.channel}</span><span><code>{message.id}</code></span></p>
      </td>
      <td><code>{message.ticket || '—'}</code></td>
      <td>
        <Tag tone={isDropped ? 'danger' : 'warning'}>{isDropped ? t.deliveries.dropped : t.deliveries.pending(message.attempts)}</Tag>
        {!isDropped && message.attempts > 0 && <p className="cg-quiet">{t.deliveries.next(ahead(t, now, message.nextAt))}</p>}
      </td>
      <td>
        <p>{message.reason ?? '—'}</p>
        <Buttons id={message.id} actions={['retry', 'drop']} />
      </td>
    </tr>
  )
}

export function Deliveries({ id, channels, turn, ...folding }: Folding & { id: string; channels: Channels; turn(to: number): void }) {
  const { t, canAct } = useScene()
  const { pending, dropped, page } = channels
  return (
    <Fold id={id} title={t.deliveries.title} note={page.total || undefined} {...folding}>
      {page.total === 0 ? (
        <p className="cg-quiet">{t.deliveries.none}</p>
      ) : (
        <>
          <Table columns={t.deliveries.columns} widths={[34, 18, 23, 25]}>
            {dropped.map(message => <Delivery key={message.id} message={message} isDropped />)}
            {pending.map(message => <Delivery key={message.id} message={message} isDropped={false} />)}
          </Table>
          {!canAct && <Prose className="cg-quiet">{t.deliveries.hint}</Prose>}
        </>
      )}
      <Pager page={page} turn={turn} />
    </Fold>
  )
}
