// Events of a Session's log, as DeepSeek Harness 0.2.1 writes them. The bulky members that the shim never reads are left out.

const text = words => [{ type: 'text', text: words }]

export const start = (turn = 1) => ({ type: 'turn/start', data: { turn } })
export const end = (reason = { kind: 'completed' }, turn = 1) => ({ type: 'turn/end', data: { turn, reason } })
export const message = (kind, id) => ({
  type: 'user/message',
  data: { id, role: 'user', content: text('Hello'), source: { kind } },
})
export const answer = (usage, source) => ({
  type: 'assistant/message',
  data: { message: { content: text('Done.'), source }, usage },
})
export const compaction = (usage, by) => ({
  type: 'compaction/summary',
  data: { compactionId: 'c', summary: text('So far…'), shadowedTokenCount: 9000, usage, ...by },
})
export const call = (callId, name, args = {}) => ({
  type: 'tool/call',
  data: { callId, name, arguments: JSON.stringify(args) },
})
export const result = (toolCallId, words) => ({
  type: 'tool/result',
  data: { message: { toolCallId, content: text(words), isError: false } },
})
export const step = edge => ({ type: `step/${edge}`, data: { turn: 1, step: 1 } })
export const retry = failure => ({ type: 'llm/retry', data: { retry: 1, maxRetries: 5, delayMs: 500, failure } })

/** Numbers and dates the events, as a log does. */
export const log = events => events.flat().map((event, seq) => ({ ...event, seq, time: 1_790_000_000_000 + seq }))
