// The Harness's system prompt is written for a chat that a person reads. A worker gets it without those parts.

/** @param {Harness.ToolSchema} tool @param {string[] | undefined} withheld */
function withoutParameters(tool, withheld) {
  if (!withheld || !tool.parameters?.properties) return tool
  const kept = Object.entries(tool.parameters.properties).filter(([name]) => !withheld.includes(name))
  return { ...tool, parameters: { ...tool.parameters, properties: Object.fromEntries(kept) } }
}

/**
 * The outcome depends on nothing but the role, so all workers' requests begin alike and the provider can cache that.
 * @param {Harness.Context} ctx
 * @param {(agent: Harness.Agent) => Pick<Wire.Trim, 'sections'> & Partial<Wire.Trim> | undefined} trimOf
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
      tools: assembly.tools.map(tool => withoutParameters(tool, trim.parameters?.[tool.name])),
    }
  })
}
