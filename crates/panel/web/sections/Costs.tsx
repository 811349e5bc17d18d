import type { CostLine } from '../api'
import { Fold, type Folding } from '../parts/Fold'
import { useScene } from '../state/scene'
import { spent } from '../strings/format'

export function Costs({ days, ...folding }: Folding & { days: CostLine[] }) {
  const { t } = useScene()
  const isPriced = days.every(({ cost }) => cost?.amount !== undefined)
  const measure = ({ cost, tokens }: CostLine) => (isPriced ? (cost?.amount ?? 0) : tokens.input + tokens.output)
  const peak = Math.max(...days.map(measure)) || 1
  return (
    <Fold title={t.costByDay} {...folding}>
      <ul className="cg-costs">
        {days.map(day => (
          <li key={day.name}>
            <time>{day.name}</time>
            <span>
              <i style={{ width: `${(100 * measure(day)) / peak}%` }} />
            </span>
            {spent(t, day.tokens, day.cost ?? null)}
          </li>
        ))}
      </ul>
    </Fold>
  )
}
