// The schedules, and what can be done to them.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ScheduleChange, ScheduleRow, Workload } from '../api'
import { Ago } from '../parts/Ago'
import { ActionButton, TwoClickButton } from '../parts/Buttons'
import { Fold, type Folding } from '../parts/Fold'
import { TicketLink } from '../parts/Links'
import { Told } from '../parts/Prose'
import { Table } from '../parts/Table'
import { Tag } from '../parts/Tag'
import { changeSchedule } from '../state/client'
import { useScene } from '../state/scene'
import { ahead, clock, spent } from '../strings/format'
import { draftOf, NEW_SCHEDULE, type ScheduleDraft, ScheduleForm, useScheduleDraft } from './ScheduleForm'

function Schedule({ schedule, edit, remove }: { schedule: ScheduleRow; edit(): void; remove(): void }) {
  const { t, now, canAct } = useScene()
  const { id, cron, tz, text, project, model, enabled, stoppedBecause, nextAt, lastRun } = schedule
  return (
    <tr>
      <td>
        <p className="cg-clamp">{text}</p>
        <p className="cg-facts">
          <span>{id}</span>
          <code>{cron}</code>
          <span>{tz}</span>
          {project && <span>{project}</span>}
          {model && <span>{model}</span>}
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
            <p className="cg-quiet">{spent(t, lastRun.tokens, lastRun.cost)}</p>
          </>
        ) : (
          '—'
        )}
      </td>
      <td>
        <div className="cg-actions">
          <ActionButton action="run" id={id} />
          <ActionButton action={enabled ? 'disable' : 'enable'} id={id} />
          {canAct && (
            <>
              <Button variant="outline" size="sm" onClick={edit}>
                {t.schedules.edit}
              </Button>
              <TwoClickButton label={t.schedules.remove} question={t.schedules.confirmRemove} act={remove} />
            </>
          )}
        </div>
      </td>
    </tr>
  )
}

export function Schedules({ workload: { schedules, projects, models }, ...folding }: Folding & { workload: Workload }) {
  const { t, attempt, canAct } = useScene()
  const [draft, keep] = useScheduleDraft()
  const words = t.schedules
  const change = (order: ScheduleChange & { action: keyof typeof words.did }) =>
    attempt({
      subject: `schedule ${order.id}`,
      content: order,
      ask: words.ask[order.action](order.id),
      work: key => changeSchedule(order, key),
      did: () => words.did[order.action](order.id),
    })
  const save = async ({ isNew, ...fields }: ScheduleDraft) => {
    if (await change({ action: isNew ? 'add' : 'update', ...fields })) keep(undefined)
  }
  return (
    <Fold title={words.title} note={schedules.length || undefined} {...folding}>
      {schedules.length === 0 ? (
        <p className="cg-quiet">{words.none}</p>
      ) : (
        <Table columns={words.columns} widths={[36, 18, 22, 24]}>
          {schedules.map(schedule => (
            <Schedule
              key={schedule.id}
              schedule={schedule}
              edit={() => keep(draftOf(schedule))}
              remove={() => change({ action: 'remove', id: schedule.id })}
            />
          ))}
        </Table>
      )}
      {canAct && draft && (
        <ScheduleForm draft={draft} keep={keep} save={() => save(draft)} projects={projects} models={models} />
      )}
      {canAct && !draft && (
        <div className="cg-actions">
          <Button variant="outline" size="sm" onClick={() => keep(NEW_SCHEDULE)}>
            {words.add}
          </Button>
        </div>
      )}
    </Fold>
  )
}
