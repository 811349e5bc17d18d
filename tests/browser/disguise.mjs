// For pictures only: the screen that is open is shown with changed answers, so that it need not be reached again.

import assert from 'node:assert/strict'
import { soon } from './tab.mjs'

export const WANTS_PICTURES = Boolean(process.env.CONCIERGE_PICTURES)

const PAGES = /\/api\/concierge\/panel(\/ticket)?\?/

/** The page asks again when it comes into view. */
async function reread({ page }) {
  const answered = page.waitForResponse(PAGES)
  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')))
  await answered
}

/** Runs `look` while each of the page's answers goes through `change`. */
export async function withAnswers(tab, change, look) {
  await tab.page.route(PAGES, async route => {
    const response = await route.fetch()
    await route.fulfill({ response, json: change(await response.json()) })
  })
  await reread(tab)
  await look()
  await tab.page.unrouteAll({ behavior: 'wait' })
  await reread(tab)
}

function speaks(tab, language) {
  return soon(async () => {
    assert.ok((await tab.panel.getAttribute('lang')).startsWith(language))
    assert.equal(await tab.panel.getAttribute('aria-busy'), 'false')
  })
}

export async function inOtherLanguage(tab, look) {
  const other = tab.language === 'en' ? 'zh' : 'en'
  // An engine that is down sends no setup.
  const setup = { actions: false, launcher: null, logs: '', warnings: [] }
  const speaking = language => answer => ({ ...answer, setup: { ...setup, ...answer.setup, language } })
  await withAnswers(tab, speaking(other), async () => {
    await speaks(tab, other)
    await look(other)
  })
  await withAnswers(tab, speaking('auto'), () => speaks(tab, tab.language))
}
