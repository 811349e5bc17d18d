// Each Source, and what became of its latest messages.

import { Tag } from '@deepseek-ai/dsh-client-ui-primitives'
import type { IntakeCounts, SourceRow, TriggerRow } from '../api'
import { Ago } from '../parts/Ago'
import { Fold, type Folding } from '../parts/Fold'
import { Prose } from '../parts/Prose'
import { Table } from '../parts/Table'
import { useScene } from '../state/scene'
import { known } from '../strings/format'

const isFailing = (source: SourceRow) => source.enabled && source.health?.state === 'error'

function Message({ trigger: { disposition, reason, actor, at, text, id } }: { trigger: TriggerRow }) {
  const { t } = useScene()
  return (
    <li>
      <span><Tag tone={disposition === 'stored' ? 'success' : 'neutral'}>{t.disposition[disposition]}</Tag></span>
      <div>
        <p className="cg-clamp" title={id}>{text || id}</p>
        <p className="cg-facts">
          {actor && <span>{actor}</span>}
          <Ago at={at} />
          {reason && <span>{known(t.reason, reason)} <code>{reason}</code></span>}
        </p>
      </div>
    </li>
  )
}

function Source({ source }: { source: SourceRow }) {
  const { t } = useScene()
  const { recent, filtered } = source
  const messages = [...recent, ...filtered.filter(({ id }) => !recent.some(listed => listed.id === id))]
  return (
    <>
      <tr className="cg-joined">
        <td><span className="cg-title">{source.id}</span> <span className="cg-quiet">{source.kind}</span></td>
        <td>
          <p className="cg-tags">
            <Tag>{source.enabled ? t.sources.enabled : t.sources.disabled}</Tag>
            {source.enabled && <Tag tone={isFailing(source) ? 'danger' : 'success'}>{isFailing(source) ? t.sources.unhealthy : t.sources.healthy}</Tag>}
          </p>
          {isFailing(source) && <p className="cg-quiet">{source.health?.detail}</p>}
        </td>
        <td><code>{source.cursor ?? '—'}</code></td>
        <td>{source.token ? <code>{source.token}</code> : t.sources.noToken}</td>
      </tr>
      <tr>
        <td colSpan={4}>
          <p className="cg-quiet">{messages.length > 0 ? t.sources.recent : t.sources.quiet}</p>
          <ul className="cg-messages">{messages.map(trigger => <Message key={trigger.id} trigger={trigger} />)}</ul>
        </td>
      </tr>
    </>
  )
}

export function Sources({ sources, intake, ...folding }: Folding & { sources: SourceRow[]; intake: IntakeCounts }) {
  const { t } = useScene()
  const failing = sources.filter(isFailing).length
  const note = failing > 0 ? <Tag tone="danger">{t.sources.failing(failing)}</Tag> : sources.length || undefined
  return (
    <Fold title={t.sources.title} note={note} {...folding}>
      {sources.length === 0 ? (
        <Prose className="cg-quiet">{t.sources.none}</Prose>
      ) : (
        <>
          <Table columns={t.sources.columns} widths={[28, 28, 22, 22]}>{sources.map(source => <Source key={source.id} source={source} />)}</Table>
          <p className="cg-quiet">{t.sources.intake(intake.received, intake.filtered)}</p>
        </>
      )}
    </Fold>
  )
}
