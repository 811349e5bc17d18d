// Steps of an operator who goes through what waits, and takes actions back. They are in English.

import assert from 'node:assert/strict'
import { passesCheck } from './looks.mjs'
import { soon } from './tab.mjs'

const heading = (tab, name) => tab.panel.getByRole('heading', { level: 1, name, exact: true })
const undo = tab => tab.toast.getByRole('button', { name: 'Undo' })
const scrollTop = tab => tab.panel.evaluate(panel => panel.scrollTop)

const hasFocus = element =>
  soon(async () => assert.ok(await element.evaluate(own => own === document.activeElement), `${element} has no focus`))

/** The question and the failure are the first two in the list. */
export async function goesThroughTheList(tab, { question, failure }) {
  const { keyboard } = tab.page
  await soon(async () => assert.deepEqual((await tab.titles(tab.waiting)).slice(0, 2), [question, failure]))
  await tab.panel.focus()
  for (const [key, index] of [
    ['j', 0],
    ['ArrowDown', 1],
    ['k', 0],
  ]) {
    await keyboard.press(key)
    await hasFocus(tab.waiting.nth(index))
  }
  await keyboard.press('Enter')
  await heading(tab, question).waitFor()
  await passesCheck(tab, 'question')
  await tab.panel.locator('textarea').fill('The green one.')
  await keyboard.press('Control+Enter')
  await heading(tab, failure).waitFor()
  await tab.reads(tab.toast, [`Sent to ${question}.`])
  await tab.click('Dismiss')
  await heading(tab, failure).waitFor({ state: 'detached' })
  await undo(tab).waitFor()
}

/** The sidebar's entry leads back to the first screen, where the word on another Ticket does not follow. */
export async function returnsBySidebar(tab, ticket) {
  await tab.page.evaluate(hash => (location.hash = hash), `#concierge/${ticket}`)
  await tab.toast.waitFor({ state: 'detached' })
  await tab.entry.click()
  await tab.panel.locator('.cg-board').waitFor()
}

export async function seesWhatFinished(tab, title) {
  const finished = tab.section('Finished since you last looked')
  await tab.reads(finished, [title])
  await passesCheck(tab, 'inbox')
  await tab.click('Mark as seen', finished)
  await finished.waitFor({ state: 'detached' })
}

export async function putsAFailureBack(tab, title) {
  const item = tab.waiting.filter({ hasText: title })
  await tab.click('Put back on the list', tab.row(title))
  await tab.click('Reopen with changes…', item)
  await item.getByRole('textbox', { name: 'A hint for the new worker' }).waitFor()
  await tab.click('Dismiss', item)
  await item.waitFor({ state: 'detached' })
  await hasFocus(tab.panel.locator('.cg-inbox [data-item]').first())
}

export async function keepsThePlace(tab) {
  const link = tab.rows.last().locator('h3 a')
  await link.scrollIntoViewIfNeeded()
  await link.focus()
  // A scroll is reported with the next frame.
  await tab.page.evaluate(() => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve))))
  const top = await scrollTop(tab)
  assert.ok(top > 0, 'the last row is below the first screen')
  await tab.page.keyboard.press('Enter')
  await tab.panel.locator('.cg-ticket').waitFor()
  await tab.page.goBack()
  await hasFocus(link)
  assert.ok(Math.abs((await scrollTop(tab)) - top) < 2)
}

export async function opensAnUnknownTicket(tab) {
  await tab.page.evaluate(() => (location.hash = '#concierge/t-0'))
  await tab.reads(tab.panel, ['There is no such Ticket'])
  assert.doesNotMatch(await tab.panel.innerText(), /Reload|Try again/)
  await passesCheck(tab, 'unknown')
  await tab.back()
}

export async function pausesInItsRow(tab, title) {
  await tab.click('Pause', tab.row(title))
  await tab.reads(tab.section('Paused').locator('[data-ticket]', { hasText: title }), ['Resume'])
  await undo(tab).waitFor()
}

export async function pausesAllAndUndoes(tab) {
  await tab.click('Pause all')
  await tab.reads(tab.toast, ['Paused: all work.'])
  await undo(tab).click()
  await tab.reads(tab.toast, ['Undone.'])
}

export const seesNoUndo = tab => undo(tab).waitFor({ state: 'detached' })

/** With the panel read-only. Returns what has been copied. */
export async function copiesForTheRouter(tab, { title, text }) {
  await tab.page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
  await tab.visit(tab.waiting.filter({ hasText: title }))
  await tab.panel.locator('textarea').fill(text)
  await tab.click('Copy for the Router')
  await tab.reads(tab.toast, ['the whole message has been copied'])
  await tab.back()
  return tab.page.evaluate(() => navigator.clipboard.readText())
}
