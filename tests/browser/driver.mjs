// `node driver.mjs CHROMIUM SCREENSHOTS`: runs one step for each line of its input, and answers each with a line.

import { createInterface } from 'node:readline'
import { chromium } from 'playwright-core'
import * as actions from './actions.mjs'
import * as browsing from './browsing.mjs'
import * as counting from './counting.mjs'
import * as chatting from './chatting.mjs'
import * as commenting from './commenting.mjs'
import * as labels from './labels.mjs'
import * as scheduling from './scheduling.mjs'
import * as filing from './filing.mjs'
import * as inbox from './inbox.mjs'
import * as looks from './looks.mjs'
import * as noting from './noting.mjs'
import * as planning from './planning.mjs'
import * as posing from './posing.mjs'
import * as projects from './projects.mjs'
import * as restarting from './restarting.mjs'
import * as reviewing from './reviewing.mjs'
import { Tab } from './tab.mjs'
import * as watching from './watching.mjs'

const [executablePath, screenshots] = process.argv.slice(2)
const browser = await chromium.launch({ executablePath })
const tab = new Tab(browser, screenshots)
const steps = {
  open: (_, options) => tab.open(options),
  ...actions,
  ...browsing,
  ...counting,
  ...chatting,
  ...commenting,
  ...labels,
  ...scheduling,
  ...filing,
  ...inbox,
  ...looks,
  ...noting,
  ...planning,
  ...posing,
  ...projects,
  ...restarting,
  ...reviewing,
  ...watching,
}

for await (const line of createInterface({ input: process.stdin })) {
  const { name, arguments: given } = JSON.parse(line)
  try {
    const result = await steps[name](tab, given)
    tab.assertClean()
    console.log(JSON.stringify({ result }))
  } catch (error) {
    console.log(JSON.stringify({ error: `${error.stack}\n${await tab.describe(name)}` }))
  }
}
await browser.close()
