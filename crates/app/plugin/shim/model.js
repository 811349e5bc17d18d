// The Harness's models, and one call to a model with no tools and no Session.

import { atMost } from './engine.js'
import { addUsage } from './trail.js'

/** Of an answer that has no limit. That many show that the provider works. */
const CHUNKS_READ = 64
const LISTING_PATIENCE_MS = 3000

/** The default has the user's reasoning effort too. @param {Harness.Context} ctx @param {string | null} name @returns {Harness.Selection} */
export function selectionOf(ctx, name) {
  if (!name || name === nameModel(ctx)) return ctx.agentDefaultModel.currentSelection()
  const [provider = '', ...id] = name.split('/')
  return { provider, model: id.join('/') }
}

/** The default comes first, listed or not, and then the others of its provider. @param {Harness.Context} ctx */
export async function listModels(ctx) {
  const ids = new Set([
    ctx.agentDefaultModel.currentSelection().provider,
    ...ctx.llm.listProviders().map(({ id }) => id),
  ])
  /** @type {Map<string, Wire.OfferedModel[]>} */
  const lists = new Map([...ids].map(id => [id, []]))
  const read = async (/** @type {string} */ provider) =>
    lists.set(
      provider,
      (await ctx.llm.listModels(provider)).map(({ id, description }) => ({ name: `${provider}/${id}`, description })),
    )
  // A provider that fails or hangs must not hide the others.
  await atMost(Promise.allSettled([...ids].map(read)), LISTING_PATIENCE_MS)
  const [all, name] = [[...lists.values()].flat(), nameModel(ctx)]
  return [all.find(model => model.name === name) ?? { name }, ...all.filter(model => model.name !== name)]
}

/** @param {Harness.Context} ctx @param {Wire.Complete} call */
export async function complete(ctx, { model, system, text, max_tokens, timeout_ms }) {
  const selection = selectionOf(ctx, model)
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
