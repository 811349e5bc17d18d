// What the assessor made of the messages that did not address us.

import type { DecisionOutcome, DecisionPage } from '../api'
import { Ago } from '../parts/Ago'
import { Fold, type Folding } from '../parts/Fold'
import { Told } from '../parts/Prose'
import { Searched } from '../parts/Searched'
import { Table } from '../parts/Table'
import { readDecisions } from '../state/client'
import { useScene } from '../state/scene'
import { ahead } from '../strings/format'
import { Reached, VerdictTag } from './Outcome'

function Decision({ decision }: { decision: DecisionOutcome }) {
  const { trigger, text, actor, at, deferrals, nextAt, reason, policyRevision, tickets } = decision
  const { t, now } = useScene()
  return (
    <tr>
      <td>
        <p className="cg-clamp" title={trigger}>
          {text || trigger}
        </p>
        <p className="cg-facts">
          {actor && <span>{actor}</span>}
          <Ago at={at} />
        </p>
      </td>
      <td>
        <VerdictTag decision={decision} />
        <Reached tickets={tickets} />
        {deferrals > 0 && <p className="cg-quiet">{t.decisions.deferrals(deferrals)}</p>}
        {deferrals > 0 && nextAt !== null && <p className="cg-quiet">{t.deliveries.next(ahead(t, now, nextAt))}</p>}
      </td>
      <td>
        <Told>{reason ?? '—'}</Told>
      </td>
      <td>{policyRevision === null ? '—' : `v${policyRevision}`}</td>
    </tr>
  )
}

export function Decisions(folding: Folding) {
  const { t } = useScene()
  const caption = ({ decisions }: DecisionPage, isSearched: boolean) =>
    decisions.length > 0 ? t.sources.recent : isSearched ? t.decisions.noMatch : t.decisions.none
  return (
    <Fold title={t.decisions.title} {...folding}>
      <Searched<DecisionPage, number>
        name={['decisions']}
        label={t.decisions.search}
        read={readDecisions}
        next={({ hasMore }, page = 1) => (hasMore ? page + 1 : undefined)}
        isEmpty={({ decisions }) => decisions.length === 0}
        caption={caption}
      >
        {({ decisions }) =>
          decisions.length > 0 && (
            <Table columns={t.decisions.columns} widths={[38, 22, 30, 10]}>
              {decisions.map(decision => (
                <Decision key={decision.trigger} decision={decision} />
              ))}
            </Table>
          )
        }
      </Searched>
    </Fold>
  )
}
