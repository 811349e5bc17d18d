// A plan's steps as data: their layers, and the operator's changes to them.

import type { Plan, PlanStep, PlanView, StepView } from '../api'

/** Each step lies one layer below the lowest that it comes after. The server lists those before it. */
export function layersOf(steps: StepView[]) {
  const depths = new Map<string, number>()
  const layers: StepView[][] = []
  for (const step of steps) {
    const depth = Math.max(-1, ...step.after.map(id => depths.get(id) ?? -1)) + 1
    depths.set(step.id, depth)
    layers[depth] = [...(layers[depth] ?? []), step]
  }
  return layers
}

/** The plan as it is sent back. A step with no text is done already, and no part of it. */
export const editable = ({ summary, steps }: PlanView): Plan => ({
  summary,
  steps: steps.flatMap(({ id, title, text, after, project, model }) =>
    text === undefined ? [] : [{ id, title, text, after, project, model }],
  ),
})

export const withChange = (plan: Plan, id: string, change: Partial<PlanStep>): Plan => ({
  ...plan,
  steps: plan.steps.map(step => (step.id === id ? { ...step, ...change } : step)),
})
