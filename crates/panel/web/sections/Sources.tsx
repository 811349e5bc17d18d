// Each Source, and what became of its latest messages.

import type { IntakeCounts, SourceRow } from '../api'
import { Ago } from '../parts/Ago'
import { Fold, type Folding } from '../parts/Fold'
import { Prose, Told } from '../parts/Prose'
import { Table } from '../parts/Table'
import { Tag } from '../parts/Tag'
import { useScene } from '../state/scene'
import { Triggers } from './Triggers'

const isFailing = (source: SourceRow) => source.enabled && source.health?.state === 'error'

function Source({ source }: { source: SourceRow }) {
  const { t } = useScene()
  const { refused } = source
  return (
    <>
      <tr className="cg-joined">
        <td>
          <span className="cg-title">{source.id}</span> <span className="cg-quiet">{source.kind}</span>
        </td>
        <td>
          <p className="cg-tags">
            <Tag>{source.enabled ? t.sources.enabled : t.sources.disabled}</Tag>
            {source.enabled && (
              <Tag tone={isFailing(source) ? 'danger' : 'success'}>
                {isFailing(source) ? t.sources.unhealthy : t.sources.healthy}
              </Tag>
            )}
          </p>
          {isFailing(source) && <Told className="cg-quiet">{source.health?.detail}</Told>}
          {refused && (
            <p className="cg-facts">
              <span>{t.sources.refused(refused.count)}</span>
              <Ago at={refused.at} />
            </p>
          )}
          {refused && refused.why !== source.health?.detail && <Told className="cg-quiet">{refused.why}</Told>}
        </td>
        <td>
          <code>{source.cursor ?? '—'}</code>
        </td>
        <td>{source.token ? <code>{source.token}</code> : t.sources.noToken}</td>
      </tr>
      <tr>
        <td colSpan={4}>
          <Triggers source={source.id} />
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
          <Table columns={t.sources.columns} widths={[24, 44, 16, 16]}>
            {sources.map(source => (
              <Source key={source.id} source={source} />
            ))}
          </Table>
          <p className="cg-quiet">{t.sources.intake(intake.received, intake.filtered)}</p>
        </>
      )}
    </Fold>
  )
}
