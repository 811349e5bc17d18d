import type { Kpi, List } from '../api'
import { useScene } from '../state/scene'
import { number } from '../strings/format'

/** Each figure, the list behind it, and its tone once it is above zero. */
const CARDS = [
  ['needsAttention', 'attention', 'warning'],
  ['running', 'workers', undefined],
  ['queued', 'queued', undefined],
  ['doneToday', 'doneToday', undefined],
  ['failedToday', 'failedToday', 'danger'],
  ['deliveryBacklog', 'deliveries', undefined],
] as const

export function Kpis({ kpi, list, show }: { kpi: Kpi; list: List; show(what: (typeof CARDS)[number][1]): void }) {
  const { t } = useScene()
  return (
    <div className="cg-kpis">
      {CARDS.map(([name, behind, tone]) => (
        <button
          key={name}
          type="button"
          className="cg-kpi"
          aria-pressed={behind in t.list ? behind === list : undefined}
          onClick={() => show(behind)}
        >
          <span>{t.kpi[name]}</span>{' '}
          <strong data-tone={kpi[name] > 0 ? tone : undefined}>
            {number(t, kpi[name])}
            {name === 'running' && <small>/{kpi.slotLimit}</small>}
          </strong>
        </button>
      ))}
    </div>
  )
}
