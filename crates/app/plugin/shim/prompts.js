// The Harness's system prompt is written for a chat that a person reads. A worker gets it without those parts.

/**
 * The outcome depends on nothing but the role, so all workers' requests begin alike and the provider can cache that.
 * @param {Harness.Context} ctx
 * @param {(agent: Harness.Agent) => Wire.Trim | undefined} trimOf
 */
export function trimPrompts(ctx, trimOf) {
  ctx.on('system-prompt/assemble', async (_, { agent }, next) => {
    const assembly = await next()
    const trim = agent && trimOf(agent)
    if (!trim) return assembly
    const isKept = (/** @type {Harness.PromptPart} */ { name }) => !trim.sections.includes(name)
    const added = trim.prompt ? [{ name: 'concierge:role', text: trim.prompt, interpolate: false }] : []
    return {
      ...assembly,
      sections: [...assembly.sections.filter(isKept), ...added],
      contexts: assembly.contexts.filter(isKept),
    }
  })
}
