// The words for the first screen's lists, for filing and for the outcome of an action, in English.

import type { zhInbox } from './zh-inbox'

export const enInbox: typeof zhInbox = {
  inbox: {
    title: 'Waiting for you',
    keys: 'Press J and K to move, and Enter to open.',
    finished: 'Finished since you last looked',
    markSeen: 'Mark as seen',
    overview: 'Overview',
    putBack: 'Put back on the list',
    unknownTicket: 'There is no such Ticket',
    unknownTicketHint: 'Check the address, or search for it on the first screen.',
  },
  resuming: {
    budget: 'Grant more budget',
    review: 'Review again',
    redBase: 'Check again',
    dependency: 'Start without waiting',
  },
  acting: {
    unknown: cause =>
      `It is not known whether that was done (${cause}). You can safely press again, as it is never done twice.`,
    repeat: 'That had been done already, and was not done again.',
    undone: 'Undone.',
    copied: 'The panel is read-only, so the whole message has been copied. Paste it to the Router.',
  },
  filing: {
    missing: names => `The draft could not keep these, so choose again: ${names}`,
    tooLarge: (name, size, most) =>
      `${name} is ${size}, and a file may be at most ${most}. Name its path in the request instead.`,
    tooLargeTogether: (size, most) => `These files are ${size} together, and may be at most ${most}.`,
    tooMany: most => `A Ticket takes at most ${most} files.`,
    sending: 'Sending',
  },
}
