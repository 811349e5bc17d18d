// Steps of an operator who acts from the panel. They are in English.

import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import { soon } from './tab.mjs'

/** Presses the buttons on a Ticket's page in turn. `text` is typed before Send, and `told` are words that follow. */
export async function acts(tab, { ticket, buttons, text, told = [] }) {
  await tab.visit(tab.rows.and(tab.panel.locator(`[data-ticket="${ticket}"]`)))
  for (const name of buttons) {
    if (name === 'Send') await tab.panel.locator('textarea').fill(text)
    await tab.panel.getByRole('button', { name, exact: true }).click()
  }
  await tab.reads(tab.toast, told)
  await tab.back()
}

/** Presses a button in the row of the delivery that says this. */
export async function settles(tab, { message, button }) {
  const row = tab.section('Deliveries').getByRole('row').filter({ hasText: message })
  await row.getByRole('button', { name: button }).click()
  await row.waitFor({ state: 'detached' })
  assert.equal(await tab.panel.getByRole('alert').count(), 0)
}

/** Two clicks in one place, between which the next row comes to lie there. */
export async function dismissesTwiceAndUndoes(tab) {
  const before = await tab.titles(tab.waiting)
  const button = tab.waiting.first().getByRole('button', { name: 'Dismiss' })
  await button.hover()
  await button.click()
  await delay(250)
  await tab.page.mouse.down()
  await tab.page.mouse.up()
  await tab.reads(tab.toast, [`Dismissed: ${before[0]}.`])
  await soon(async () => assert.deepEqual(await tab.titles(tab.waiting), before.slice(1)))
  await tab.click('Undo', tab.toast)
  await soon(async () => assert.deepEqual(await tab.titles(tab.waiting), before))
}

export async function seesNoRowUnderAWrongLabel(tab) {
  await tab.page.route('**/api/concierge/panel?*', route => route.abort())
  await tab.choose('Tests')
  await tab.reads(tab.panel, ['The plugin cannot be reached'])
  assert.equal(await tab.rows.filter({ visible: true }).count(), 0)
  await tab.page.unrouteAll()
  await tab.choose('Needs you')
}
