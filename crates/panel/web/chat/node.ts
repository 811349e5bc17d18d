// Tells the Harness's chat which events get a row of ours, and where it goes.

import { type News, newsIn } from './news'

export const NEWS_NODE = 'concierge-news'

/** Puts the row after the Harness's own for the same event. */
const JUST_AFTER = 0.05

export const newsNode: Harness.NodeDefinition<News[]> = {
  kind: NEWS_NODE,
  target: 'chat',
  match: event => (newsIn(event).length > 0 ? { id: String(event.seq), role: 'start' } : null),
  start: (_, { event }) => newsIn(event),
  update: ({ state }) => state,
  buildViewNode: ({ key, id, start, state }) =>
    start && state
      ? {
          key,
          id,
          kind: NEWS_NODE,
          target: 'chat',
          anchorSeq: start.event.seq + JUST_AFTER,
          location: start.location,
          visibility: 'visible',
          // The Harness folds a finished turn's steps away, but not what stands at the level of the turn.
          groupTree: 'turn',
          data: state,
        }
      : null,
}
