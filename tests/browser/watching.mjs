// Steps of an operator who watches while things happen.

import assert from 'node:assert/strict'

export const choose = (tab, list) => tab.choose(list)

export const visit = (tab, title) => tab.visit(tab.row(title))

export const back = tab => tab.back()

export const click = (tab, name) => tab.panel.getByRole('button', { name }).first().click()

/** `ticket` is a title and `section` a section's name. With neither, the whole panel is read. */
export async function sees(tab, { ticket, section, texts, withinMs, photograph }) {
  const startedAt = Date.now()
  await tab.reads(ticket ? tab.row(ticket) : section ? tab.section(section) : tab.panel, texts, withinMs)
  const tookMs = Date.now() - startedAt
  if (photograph) await tab.photograph(photograph)
  return tookMs
}

export async function seesNo(tab, text) {
  await tab.panel.getByText(text).waitFor({ state: 'detached' })
}

/**
 * Each boot gives the Harness's own scripts new revisions. An open page then swaps them all, some seconds later, and the
 * Harness's renderer throws meanwhile.
 */
export const keepScripts = tab => tab.page.route('**/plugins/events', route => route.abort()).then(() => {})

export const markPage = tab => tab.page.evaluate(() => void (window.isSamePage = true))

export const wasNotReloaded = async tab => assert.equal(await tab.page.evaluate(() => window.isSamePage), true)

export async function ranNoMarkup(tab) {
  assert.equal(await tab.panel.locator('img, script, iframe, u').count(), 0)
  assert.equal(await tab.page.evaluate(() => window.ran), undefined)
}

/** Follows the link in a Ticket's details, and comes back to the list as it was left. */
export async function visitsWorker(tab, { ticket, said }) {
  await tab.visit(tab.row(ticket))
  await tab.panel.getByRole('button', { name: "Open worker's Session" }).click()
  await tab.panel.waitFor({ state: 'detached' })
  await tab.reads(tab.page.locator('body'), [ticket, said])
  await tab.enter()
  await tab.row(ticket).waitFor()
}

/** Follows the first-run steps, which must name what the Harness really shows. */
export async function findsTheRouterPreset(tab, { newSession, standard }) {
  await tab.reads(tab.panel, [newSession, 'Concierge Router'])
  await tab.page.getByRole('button', { name: newSession }).last().click()
  await tab.page.getByRole('button', { name: standard }).click()
  const menu = tab.page.getByRole('menu')
  await menu.getByText('Concierge Router').waitFor()
  assert.equal(await menu.getByText('Concierge Reviewer').count(), 0)
  await menu.getByText('Concierge Router').click()
  await tab.enter()
}

/** In a Router's chat, the card of a result's file leads to its text. */
export async function opensCard(tab, { session, file, text }) {
  const { page } = tab
  await tab.openChat(session)
  const card = page.locator('[data-presented-file]', { hasText: file }).last()
  await card.getByRole('button').first().click()
  await page.getByRole('heading', { name: text, exact: true }).waitFor()
  await tab.photograph('file-card')
}
