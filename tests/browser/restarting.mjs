// Other tabs of the Harness, which must come back after its restart.

import assert from 'node:assert/strict'
import { soon } from './tab.mjs'

let others = []

async function openAt(tab, hash) {
  const page = await tab.page.context().newPage()
  const hasReadBoot = page.waitForResponse(/\/panel\/boot/)
  await page.goto(new URL(`/${hash}`, tab.page.url()).href)
  await hasReadBoot
  await page.evaluate(() => (window.isOldPage = true))
  return page
}

/** A headless browser has no hidden tabs, so the page is only told that it is one. */
function hide() {
  Object.defineProperty(document, 'hidden', { value: true })
  document.dispatchEvent(new Event('visibilitychange'))
}

/** One has a Ticket's page in the background, and one the chat. */
export async function opensOtherTabs(tab, ticket) {
  const background = await openAt(tab, `#concierge/${ticket}`)
  await background.locator('.cg-ticket').waitFor()
  await background.evaluate(hide)
  const chat = await openAt(tab, '')
  others = [
    [background, '.cg-ticket'],
    [chat, '.cg-entry'],
  ]
}

export async function findsOtherTabsBack(tab) {
  for (const [page, shown] of others) {
    await soon(async () => assert.equal(await page.evaluate(() => window.isOldPage), undefined))
    await page.locator(shown).first().waitFor()
    await page.close()
  }
  await tab.page.bringToFront()
}
