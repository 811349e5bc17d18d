// What the assessor made of the messages that did not address us.

import type { DecisionRow, Verdict } from '../api'
import { Ago } from '../parts/Ago'
import { Fold, type Folding } from '../parts/Fold'
import { Told } from '../parts/Prose'
import { Table } from '../parts/Table'
import { Tag, type Tone } from '../parts/Tag'
import { useScene } from '../state/scene'
import { ahead } from '../strings/format'

const TONES: Record<Verdict, Tone> = { accept: 'success', ignore: 'neutral', need_context: 'warning' }

function Decision({
  decision: { trigger, text, actor, at, verdict, state, deferrals, nextAt, reason, policyRevision },
}: {
  decision: DecisionRow
}) {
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
        <Tag tone={verdict ? TONES[verdict] : 'outline'}>{verdict ? t.verdict[verdict] : t.decisionState[state]}</Tag>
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

export function Decisions({ decisions, ...folding }: Folding & { decisions: DecisionRow[] }) {
  const { t } = useScene()
  return (
    <Fold title={t.decisions.title} {...folding}>
      {decisions.length === 0 ? (
        <p className="cg-quiet">{t.decisions.none}</p>
      ) : (
        <Table columns={t.decisions.columns} widths={[38, 22, 30, 10]}>
          {decisions.map(decision => (
            <Decision key={decision.trigger} decision={decision} />
          ))}
        </Table>
      )}
    </Fold>
  )
}
