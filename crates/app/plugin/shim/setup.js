// What the Harness must provide. Each async function returns what is wrong, or null.

import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { reason, say } from './engine.js'
import { manifest } from './manifest.js'
import { missingFromServices } from './needs.js'
import { wrap } from './wrap.js'

/** @param {Harness.Context} ctx @param {unknown} config @returns {Wire.Hello & { run: string }} */
export function helloFrom(ctx, config) {
  return {
    config: config ?? null,
    dsh_home: ctx.get('dshHomePath')?.(),
    patch_file: ctx.get('profileContext')?.patchPath ?? null,
    harness_version: harnessVersion(ctx),
    missing: missingFromServices(ctx),
    run: randomUUID(),
    isolates: true,
  }
}

/** @param {Harness.Context} ctx @param {Wire.Preset} preset */
export async function installPreset(ctx, preset) {
  try {
    await register(ctx, preset)
    say(`router preset "${preset.id}" registered (v${preset.version})`)
    for (const agent of ctx.agents.list()) {
      renewPreset(ctx, agent, preset.id).catch(error => say(`${agent.id} may keep its old prompt: ${reason(error)}`))
    }
    return null
  } catch (error) {
    const isTaken = reason(error).startsWith('Duplicate agent preset')
    const why = isTaken
      ? `a preset "${preset.id}" already exists. Remove that one, or set routerPresetId`
      : reason(error)
    say(`router preset not installed — ${why}`)
    return isTaken ? { taken_preset: preset.id } : { preset_error: reason(error) }
  }
}

/** @param {Harness.Context} ctx @param {Harness.Agent} agent @param {string} presetId */
export function hasPreset(ctx, agent, presetId) {
  const presets = /** @type {Harness.Services['agentPresets'] & Partial<Harness.Composing>} */ (ctx.agentPresets)
  // This is asked before each model call of every Session, where a Harness that lacks the method must break none.
  return presets.composedPreset?.(agent.ctx) === presetId
}

/**
 * A loaded Session stays on the revision of the preset that it began with, whose prompt and tools may be an earlier version's.
 * @param {Harness.Context} ctx @param {Harness.Agent} agent @param {string} presetId
 */
async function renewPreset(ctx, agent, presetId) {
  if (!hasPreset(ctx, agent, presetId)) return
  // The old revision's compaction ends with it, so a turn under way finishes first.
  await agent.whenIdle()
  await ctx.agentPresets.mount(agent.ctx, presetId)
}

/** Without it no reviewer starts, which holds work back and says why. @param {Harness.Context} ctx @param {Wire.Preset} preset */
export function installReviewerPreset(ctx, preset) {
  keepOffTheMenu(ctx, preset.id)
  return register(ctx, preset).catch(error => say(`reviewer preset not installed — ${reason(error)}`))
}

/**
 * The Harness offers every preset that it lists, unless it is broken, and mounts one by its id without the list.
 * @param {Harness.Context} ctx @param {string} hidden
 */
function keepOffTheMenu(ctx, hidden) {
  wrap(ctx.agentPresets, 'list', 'menu', async list => {
    /** @type {{ id: string, broken?: unknown }[]} */
    const presets = await list()
    return presets.filter(({ id, broken }) => id !== hidden || broken)
  })
}

/** @param {Harness.Context} ctx @param {Wire.Preset} preset */
async function register(ctx, preset) {
  // The engine names this package without the scope that a release has.
  const plugins = /** @type {{ name: string }[]} */ (preset.plugins).map(plugin => ({
    ...plugin,
    name: plugin.name.replace(/^dsh-concierge(?=\/)/, manifest.name),
  }))
  const unregister = await ctx.agentPresets.register({ ...preset, plugins })
  ctx.effect(() => unregister)
  const broken = (await ctx.agentPresets.list()).find(({ id }) => id === preset.id)?.broken
  if (broken) throw new Error(`it does not load: ${JSON.stringify(broken)}`)
}

/** @param {Harness.Context} ctx */
export async function probeSandbox(ctx) {
  try {
    await ctx.get('sandbox')?.confine(['true'], { mode: 'workspace-write', workspaceRoot: tmpdir() })
    return null
  } catch (error) {
    return reason(error)
  }
}

/** No service gives the version, but the profile knows where the Harness's manifest is. @param {Harness.Context} ctx */
function harnessVersion(ctx) {
  try {
    return String(JSON.parse(readFileSync(ctx.get('profileContext')?.installAnchor ?? '', 'utf8')).version)
  } catch {
    return null
  }
}
