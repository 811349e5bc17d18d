// A plan's steps in layers. They are nested lists, and the lines only repeat what each step says of its order.

import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import type { StepView } from '../api'
import { useScene } from '../state/scene'
import { layersOf } from './steps'

/** A curve from the foot of each step to the head of each that comes after it. */
function edgesIn(graph: HTMLElement, steps: StepView[]) {
  const origin = graph.getBoundingClientRect()
  const cards = [...graph.querySelectorAll<HTMLElement>('[data-step]')]
  const boxes = new Map(cards.map(card => [card.dataset.step, card.getBoundingClientRect()]))
  const middle = (box: DOMRect) => box.left + box.width / 2 - origin.left
  const curve = (from: DOMRect, to: DOMRect) => {
    const [top, bottom] = [from.bottom - origin.top, to.top - origin.top]
    const halfway = (top + bottom) / 2
    return `M${middle(from)} ${top} C${middle(from)} ${halfway} ${middle(to)} ${halfway} ${middle(to)} ${bottom}`
  }
  return steps.flatMap(({ id, after }) =>
    after.flatMap(earlier => {
      const [from, to] = [boxes.get(earlier), boxes.get(id)]
      return from && to ? [curve(from, to)] : []
    }),
  )
}

export function Graph({ steps, children: draw }: { steps: StepView[]; children(step: StepView): ReactNode }) {
  const { t } = useScene()
  const frame = useRef<HTMLDivElement>(null)
  const [edges, setEdges] = useState<string[]>([])
  useLayoutEffect(() => {
    const graph = frame.current
    if (!graph) return undefined
    const observer = new ResizeObserver(() => setEdges(edgesIn(graph, steps)))
    observer.observe(graph)
    return () => observer.disconnect()
  }, [steps])
  return (
    <div className="cg-graph" ref={frame}>
      <svg className="cg-edges" aria-hidden>
        {edges.map((edge, index) => (
          <path key={index} d={edge} />
        ))}
      </svg>
      <ol className="cg-layers">
        {layersOf(steps).map((layer, index) => (
          <li key={index}>
            <ul className="cg-layer" aria-label={t.goal.layer(index + 1)}>
              {layer.map(step => (
                <li key={step.id} className="cg-step" data-step={step.id} data-state={step.state}>
                  {draw(step)}
                </li>
              ))}
            </ul>
          </li>
        ))}
      </ol>
    </div>
  )
}
