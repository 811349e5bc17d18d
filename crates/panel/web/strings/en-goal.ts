// The words for goals, in English.

import { some } from './en-codes'
import type { zhGoal } from './zh-goal'

export const enGoal: typeof zhGoal = {
  state: {
    failed: 'Failed',
    needs_operator: 'Needs you',
    working: 'Working',
    landing: 'In the merge queue',
    held: 'Held',
    queued: 'Queued',
    waiting: 'Waits for earlier steps',
    proposed: 'Proposed',
    done: 'Done',
    skipped: 'Skipped',
  },
  planFirst: 'Show me a plan first',
  plan: 'Plan',
  ofThis: 'Its goal',
  progress: (done, total) => `${done} of ${some(total, 'step is', 'steps are')} in`,
  openStep: 'Open that step',
  layer: number => `Steps of layer ${number}`,
  after: steps => `After ${steps.join(', ')}`,
  approve: revision => `Approve revision ${revision}`,
  keepApproved: 'Keep the approved plan',
  newPlan: 'the new plan',
  sendBack: 'Send it back',
  toPlanner: 'Message to the planner',
  stops: 'Approving this revision stops these steps',
  drop: 'Drop',
  confirmSkip: 'Really skip it?',
  planAgain: 'Plan the rest again',
  planAgainText: step => `The step ${step} has failed. Plan the rest again.`,
  changes: 'Its changes',
  changesOf: title => `Changes: ${title}`,
  noChanges: 'This step has changed nothing in a repository.',
  editing: step => `Edit the step ${step}`,
  title: 'Title',
  task: 'Task',
  comesAfter: 'It comes after',
  save: 'Save the step',
  notAtomic: 'Landing is not atomic',
  notAtomicHint:
    'The results in its projects land one after another, once all have passed. If one cannot land, those before it stay landed.',
}
