// The words for notes, suggested follow-ups and another try with a stronger model, in English.

import type { zhLearning } from './zh-learning'

export const enLearning: typeof zhLearning = {
  notes: {
    title: 'Notes',
    hint: 'Later workers, planners and reviewers get the notes that apply to their work.',
    room: (used, room) => `${used} of ${room} characters are used.`,
    columns: ['No.', 'Note', 'For'],
    allWork: 'All work',
    text: 'A sentence or two',
    add: 'Add a note',
    edit: 'Edit',
    remove: 'Remove',
    save: 'Save the note',
    suggested: 'A worker suggests a note',
    suggestedOutside: 'A Ticket from outside suggests a note. Read it with care',
    accept: 'Accept',
    refuse: 'Refuse',
    did: {
      add: text => `Noted: ${text}`,
      edit: text => `Changed: ${text}`,
      remove: text => `Removed: ${text}`,
      accept: text => `Accepted: ${text}`,
    },
    askFor: {
      add: text => `Remember: ${text}`,
      edit: number => `Edit note ${number}`,
      remove: number => `Remove note ${number}`,
      accept: number => `Accept note ${number}`,
    },
  },
  followUps: { title: 'Suggested follow-ups', filedAs: 'Filed as' },
  retry: {
    open: 'Reopen with changes…',
    hint: 'A hint for the new worker',
    model: 'Another model (optional)',
    modelHint: 'A name, or several with commas',
    confirm: 'Reopen the Ticket',
    tookOver: models => `took over from ${models}`,
  },
}
