// One call to the Harness's default model, with no tools and no Session.

import { addUsage } from './trail.js'

/** Of an answer that has no limit. That many show that the provider works. */
const CHUNKS_READ = 64

/** @param {Harness.Context} ctx @param {Wire.Complete} call */
export async function complete(ctx, { system, text, max_tokens, timeout_ms }) {
  const selection = ctx.agentDefaultModel.currentSelection()
  const chunks = ctx.llm.stream({
    ...selection,
    // Thinking would use up the few tokens allowed. Other providers may not know this value.
    reasoningEffort: selection.provider.startsWith('deepseek') ? 'off' : undefined,
    system,
    maxTokens: max_tokens ?? undefined,
    signal: AbortSignal.timeout(timeout_ms),
    messages: [{ role: 'user', content: [{ type: 'text', text }] }],
  })
  /** @type {Wire.Completion} */
  const answer = { text: '', tokens: { input: 0, output: 0, cacheRead: 0 } }
  let left = max_tokens === null ? CHUNKS_READ : Infinity
  for await (const chunk of chunks) {
    if (chunk.type === 'text-delta') answer.text += chunk.text
    else if (chunk.type === 'usage') addUsage(answer.tokens, chunk.usage)
    else if (chunk.type === 'finish') answer.failure = chunk.reason.failure
    if (--left === 0) break
  }
  return answer
}

/** @param {Harness.Context} ctx */
export function nameModel(ctx) {
  const { provider, model } = ctx.agentDefaultModel.currentSelection()
  return `${provider}/${model}`
}
