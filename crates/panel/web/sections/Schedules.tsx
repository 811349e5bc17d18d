import type { ScheduleRow } from '../api'
import { Ago } from '../parts/Ago'
import { ActionButton } from '../parts/Buttons'
import { Fold, type Folding } from '../parts/Fold'
import { TicketLink } from '../parts/Links'
import { Told } from '../parts/Prose'
import { Table } from '../parts/Table'
import { Tag } from '../parts/Tag'
import { useScene } from '../state/scene'
import { ahead, clock } from '../strings/format'

export function Schedules({ schedules, ...folding }: Folding & { schedules: ScheduleRow[] }) {
  const { t, now } = useScene()
  return (
    <Fold title={t.schedules.title} note={schedules.length} {...folding}>
      <Table columns={t.schedules.columns} widths={[40, 20, 18, 22]}>
        {schedules.map(({ id, cron, tz, text, enabled, stoppedBecause, nextAt, lastRun }) => (
          <tr key={id}>
            <td>
              <p className="cg-clamp">{text}</p>
              <p className="cg-facts">
                <span>{id}</span>
                <code>{cron}</code>
                <span>{tz}</span>
              </p>
            </td>
            <td>
              {enabled && nextAt !== null ? (
                <>
                  {clock(t, nextAt)} <p className="cg-quiet">{ahead(t, now, nextAt)}</p>
                </>
              ) : (
                <Tag tone={stoppedBecause ? 'danger' : 'neutral'}>{t.sources.disabled}</Tag>
              )}
              <Told className="cg-quiet">{stoppedBecause}</Told>
            </td>
            <td>
              {lastRun ? (
                <>
                  <TicketLink id={lastRun.ticket}>{t.status[lastRun.status]}</TicketLink> <Ago at={lastRun.at} />
                </>
              ) : (
                '—'
              )}
            </td>
            <td>
              <div className="cg-actions">
                <ActionButton action="run" id={id} />
                <ActionButton action={enabled ? 'disable' : 'enable'} id={id} />
              </div>
            </td>
          </tr>
        ))}
      </Table>
    </Fold>
  )
}
