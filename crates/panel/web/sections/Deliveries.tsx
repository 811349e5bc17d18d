// The messages that have not arrived.

import type { Channels, DeliveryRow, SourceRow } from '../api'
import { Buttons } from '../parts/Buttons'
import { Fold, type Folding } from '../parts/Fold'
import { TicketLink } from '../parts/Links'
import { Pager } from '../parts/Pager'
import { Prose, Told } from '../parts/Prose'
import { Table } from '../parts/Table'
import { Tag } from '../parts/Tag'
import { useScene } from '../state/scene'
import { ahead } from '../strings/format'

function Delivery({ message, isDropped, sources }: { message: DeliveryRow; isDropped: boolean; sources: SourceRow[] }) {
  const { t, now } = useScene()
  const isDisabled = sources.some(({ id, enabled }) => id === message.channel && !enabled)
  const obstacle = message.isSourceRemoved
    ? t.deliveries.sourceRemoved
    : isDisabled
      ? t.deliveries.waitsForSource(message.channel)
      : undefined
  return (
    <tr>
      <td>
        <p className="cg-clamp">{message.text}</p>
        <p className="cg-facts">
          <span>{message.channel}</span>
          <span>
            <code>{message.id}</code>
          </span>
        </p>
      </td>
      <td>{message.ticket ? <TicketLink id={message.ticket} /> : '—'}</td>
      <td>
        <Tag tone={isDropped ? 'danger' : 'warning'}>
          {isDropped ? t.deliveries.dropped : t.deliveries.pending(message.attempts)}
        </Tag>
        {!isDropped && (obstacle || message.attempts > 0) && (
          <Prose className="cg-quiet">{obstacle ?? t.deliveries.next(ahead(t, now, message.nextAt))}</Prose>
        )}
      </td>
      <td>
        <Told>{message.reason ?? '—'}</Told>
        <Buttons
          id={message.id}
          about={t.deliveries.message}
          actions={message.isSourceRemoved ? ['drop'] : ['retry', 'drop']}
        />
      </td>
    </tr>
  )
}

export function Deliveries({
  id,
  channels,
  sources,
  turn,
  ...folding
}: Folding & { id: string; channels: Channels; sources: SourceRow[]; turn(to: number): void }) {
  const { t, canAct } = useScene()
  const { pending, dropped, page } = channels
  return (
    <Fold id={id} title={t.deliveries.title} note={page.total || undefined} {...folding}>
      {page.total === 0 ? (
        <p className="cg-quiet">{t.deliveries.none}</p>
      ) : (
        <>
          <Table columns={t.deliveries.columns} widths={[34, 18, 23, 25]}>
            {dropped.map(message => (
              <Delivery key={message.id} message={message} sources={sources} isDropped />
            ))}
            {pending.map(message => (
              <Delivery key={message.id} message={message} sources={sources} isDropped={false} />
            ))}
          </Table>
          {!canAct && <Prose className="cg-quiet">{t.deliveries.hint}</Prose>}
        </>
      )}
      <Pager page={page} turn={turn} />
    </Fold>
  )
}
