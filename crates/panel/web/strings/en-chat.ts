// The words of our rows in a Router's chat, in English.

import type { zhChat } from './zh-chat'

export const enChat: typeof zhChat = {
  headings: {
    filed: 'Filed',
    joined: 'Passed on to',
    blocked: 'Needs your answer',
    retrying: 'Blocked, and tries again later',
    plan: 'A plan waits for your approval',
    answered: 'Its planner has answered',
    done: 'Done',
    preview_running: 'Its preview is running',
    preview_failed: 'Its preview could not start',
    failed: 'Failed',
    ticket_failed: 'Failed',
    cancelled: 'Cancelled',
    ticket_cancelled: 'Cancelled',
    landed: 'Landed',
    not_landed: 'Could not land',
    reverted: 'Reverted',
    budget_hold: 'Held, because its budget is used up',
    review_hold: 'Held, because the review did not approve it',
    ci_change: 'Held, because it changes CI',
    red_base: 'Held, because the check fails on its base too',
    dependency_failed: 'Held, because an earlier Ticket did not finish',
    isolation_incomplete: 'Held, because the sandbox is incomplete',
    not_posted: 'Not posted to its Thread, so it is shown here',
  },
  readAll: 'Read all of it',
}
