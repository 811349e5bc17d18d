// What each slot is being used for, right now.

import { StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import type { HostRow, WorkerRow } from '../api'
import { Ago } from '../parts/Ago'
import { Buttons } from '../parts/Buttons'
import { Title } from '../parts/Links'
import { SessionLink } from '../parts/SessionLink'
import { Tag } from '../parts/Tag'
import { useScene } from '../state/scene'
import { spent } from '../strings/format'

function Worker({ worker }: { worker: WorkerRow }) {
  const { t, hasHosts } = useScene()
  const { stage, tool, doing } = worker
  return (
    <li className="cg-row">
      <span className="cg-glyph">
        <StateDot state="ongoing" />
      </span>
      <div className="cg-row-body">
        <Title id={worker.id}>{worker.title ?? t.detail.test}</Title>
        <p className="cg-doing">
          {stage ? t.stage[stage] : doing === 'tool' && tool ? t.workers.tool(tool) : t.doing[doing]}
        </p>
        {worker.summary && <p className="cg-summary cg-clamp">{worker.summary}</p>}
        <p className="cg-facts">
          <Ago at={worker.activeAt} />
          <span>{spent(t, worker.tokens, worker.cost)}</span>
          {hasHosts && <span>{t.tickets.on(worker.host)}</span>}
        </p>
        <div className="cg-row-foot">
          {doing !== 'stopping' && <Buttons id={worker.id} about={worker.title ?? t.detail.test} actions={['pause']} />}
          <SessionLink id={worker.sessionId} />
        </div>
      </div>
    </li>
  )
}

export function Workers({ id, workers, hosts }: { id: string; workers: WorkerRow[]; hosts: HostRow[] }) {
  const { t } = useScene()
  return (
    <section className="cg-card" id={id} tabIndex={-1} aria-label={t.workers.title}>
      <h2>{t.workers.title}</h2>
      {hosts.length > 0 && (
        <p className="cg-tags">
          {hosts.map(({ id: host, alive, used, limit }) => (
            <Tag key={host} tone={alive ? 'outline' : 'danger'}>
              {host} {used}/{limit}
              {!alive && ` · ${t.workers.hostDown}`}
            </Tag>
          ))}
        </p>
      )}
      {workers.length === 0 ? (
        <p className="cg-quiet">{t.workers.none}</p>
      ) : (
        <ul>
          {workers.map(worker => (
            <Worker key={worker.id} worker={worker} />
          ))}
        </ul>
      )}
    </section>
  )
}
