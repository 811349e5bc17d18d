// Seven days of bars. The series differ in fill and place as well as in colour.

import { useState } from 'react'
import type { FlowDay } from '../api'
import { useScene } from '../state/scene'
import { number } from '../strings/format'

const SERIES = ['created', 'completed', 'failed'] as const
const [TOP, FLOOR, HEIGHT] = [16, 92, 112]
/** Of a day's width, in percent. */
const [MARGIN, PITCH, BAR] = [21, 21, 16]

function Day({ day, peak, showsValues }: { day: FlowDay; peak: number; showsValues: boolean }) {
  return (
    <>
      <rect className="cg-day-back" width="100%" height={HEIGHT} rx={8} />
      {SERIES.map((key, index) => {
        const height = day[key] && Math.max(3, (day[key] / peak) * (FLOOR - TOP))
        const left = MARGIN + index * PITCH
        return (
          <g key={key}>
            <rect
              className="cg-bar"
              data-key={key}
              x={`${left}%`}
              width={`${BAR}%`}
              y={FLOOR - height}
              height={height}
              rx={2}
            />
            {showsValues && peak < 100 && (
              <text x={`${left + BAR / 2}%`} y={FLOOR - height - 4}>
                {day[key]}
              </text>
            )}
          </g>
        )
      })}
      <text x="50%" y={HEIGHT - 4}>
        {day.label}
      </text>
    </>
  )
}

export function FlowChart({ days }: { days: FlowDay[] }) {
  const { t } = useScene()
  const [pointed, point] = useState<number>()
  const chosen = pointed === undefined ? undefined : days[pointed]
  const peak = Math.max(1, ...days.flatMap(day => SERIES.map(key => day[key])))
  const value = (key: (typeof SERIES)[number]) => chosen?.[key] ?? days.reduce((sum, day) => sum + day[key], 0)
  const width = 100 / days.length
  return (
    <figure className="cg-chart cg-flow">
      <figcaption>
        {chosen?.label ?? t.charts.flow}
        <ul className="cg-legend">
          {SERIES.map(key => (
            <li key={key}>
              <svg width={10} height={10} aria-hidden>
                <rect className="cg-bar" data-key={key} x={0.5} y={0.5} width={9} height={9} rx={2} />
              </svg>
              {t.charts.series[key]} <b>{number(t, value(key))}</b>
            </li>
          ))}
        </ul>
      </figcaption>
      <svg
        width="100%"
        height={HEIGHT}
        role="group"
        aria-label={t.charts.flow}
        onMouseLeave={() => point(undefined)}
        onBlur={() => point(undefined)}
      >
        <pattern id="cg-hatch" width={4} height={4} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <rect data-key="failed" width={2.5} height={4} fill="currentColor" />
        </pattern>
        <line className="cg-axis" x2="100%" y1={FLOOR + 0.5} y2={FLOOR + 0.5} />
        {days.map((day, index) => (
          <svg
            key={day.label}
            className="cg-day"
            x={`${index * width}%`}
            width={`${width}%`}
            role="img"
            tabIndex={0}
            aria-label={`${day.label}: ${SERIES.map(key => `${t.charts.series[key]} ${day[key]}`).join(', ')}`}
            onMouseEnter={() => point(index)}
            onFocus={() => point(index)}
          >
            <Day day={day} peak={peak} showsValues={index === pointed} />
          </svg>
        ))}
      </svg>
    </figure>
  )
}
