// Steps of an operator who acts from the panel. They are in English.

import assert from 'node:assert/strict'

/** Presses a Ticket's buttons in turn. `text` is typed once there is a box for it. */
export async function acts(tab, { ticket, buttons, text }) {
  const row = tab.panel.locator(`[data-ticket="${ticket}"]`)
  const closed = row.getByRole('button', { name: 'Show details' })
  await row.waitFor()
  if ((await closed.count()) > 0) await closed.click()
  for (const name of buttons) {
    if (name === 'Send') await row.getByRole('textbox').fill(text)
    await row.getByRole('button', { name, exact: true }).click()
  }
}

/** Presses a button in the row of the delivery that says this. */
export async function settles(tab, { message, button }) {
  const row = tab.section('Deliveries').getByRole('row').filter({ hasText: message })
  await row.getByRole('button', { name: button }).click()
  await row.waitFor({ state: 'detached' })
  assert.equal(await tab.panel.getByRole('alert').count(), 0)
}
