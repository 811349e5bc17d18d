// Shares of a whole. The legend has every value, and the middle has that of the share pointed at.

import { useState } from 'react'
import type { Share } from '../api'
import { useScene } from '../state/scene'
import { label, number } from '../strings/format'

const RING = { cx: 44, cy: 44, r: 38, pathLength: 100 }
const GAP = 1

export function Donut({ title, shares, labels }: { title: string; shares: Share[]; labels: Record<string, string> }) {
  const { t } = useScene()
  const [pointed, point] = useState<string>()
  const chosen = shares.find(({ key }) => key === pointed)
  const sum = (some: Share[]) => some.reduce((total, { value }) => total + value, 0)
  const total = sum(shares)
  const pointing = (key: string) => ({
    'data-faded': Boolean(chosen) && key !== pointed,
    onMouseEnter: () => point(key),
    onMouseLeave: () => point(undefined),
  })
  const arc = ({ key, value }: Share, index: number) => {
    const length = value === total ? 100 : Math.max(GAP / 2, (100 * value) / total - GAP)
    const offset = 25 - (100 * sum(shares.slice(0, index))) / total
    return (
      value > 0 && (
        <circle
          key={key}
          {...RING}
          {...pointing(key)}
          data-key={key}
          strokeDasharray={`${length} ${100 - length}`}
          strokeDashoffset={offset}
        />
      )
    )
  }
  return (
    <figure className="cg-chart">
      <figcaption>{title}</figcaption>
      <div className="cg-donut">
        <svg width={88} height={88} aria-hidden>
          {total === 0 ? <circle {...RING} className="cg-ring" /> : shares.map(arc)}
          <text x={44} y={44} className="cg-donut-value">
            {number(t, chosen?.value ?? total)}
          </text>
          <text x={44} y={59}>
            {chosen && total > 0 ? `${Math.round((100 * chosen.value) / total)}%` : t.charts.total}
          </text>
        </svg>
        <ul className="cg-legend">
          {shares.map(({ key, value }) => (
            <li key={key} {...pointing(key)}>
              <i data-key={key} />
              {label(labels, key)} <b>{number(t, value)}</b>
            </li>
          ))}
        </ul>
      </div>
    </figure>
  )
}
