// A row of its own, which waits for no service. The Harness never starts a plugin that waits for one that it lacks, so
// this starts an engine in that plugin's place, only to say so on the console, in the panel and to `concierge doctor`.

import { Endpoints } from './shim/endpoints.js'
import { Engine, reason, say } from './shim/engine.js'
import { hasServices, whenBooted } from './shim/needs.js'
import { Panel } from './shim/panel.js'
import { helloFrom } from './shim/setup.js'

export const name = 'dsh-concierge-stand-in'

/** @type {Harness.Fiber | undefined} */
let standIn

/** The plugin calls this when it starts after all, because the two have the same routes. */
export async function dismissStandIn() {
  await standIn?.dispose()
  standIn = undefined
}

/** @param {Harness.Context} ctx */
export function apply(ctx) {
  whenBooted(ctx, () => void (hasServices(ctx) || (standIn = ctx.plugin(explain))))
}

/** @param {Harness.Context} ctx */
async function explain(ctx) {
  const engine = new Engine(helloFrom(ctx, null), async () => {})
  const [panel, endpoints] = [new Panel(ctx, engine), new Endpoints(ctx, engine)]
  engine.serveEarly({
    say: async text => say(text),
    lease_renewed: async () => {},
    listen: params => endpoints.listen(params),
    panel_changed: async () => panel.changed(),
  })
  ctx.effect(() => () => engine.stop())
  await engine.start().catch(error => say(`the plugin is not running: ${reason(error)}`))
}
