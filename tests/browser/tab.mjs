// One tab with the Harness in it, and short words for what is on the panel.

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'

/** Only a failing test waits this out. */
export const PATIENCE_MS = 30_000

/** Retries until the assertions in `check` hold. */
export async function soon(check, withinMs = PATIENCE_MS) {
  for (const end = Date.now() + withinMs; ; await delay(25)) {
    const isLast = Date.now() > end
    try {
      return await check()
    } catch (error) {
      if (isLast) throw error
    }
  }
}

export class Tab {
  #problems = []
  #browser
  #screenshots

  constructor(browser, screenshots) {
    this.#browser = browser
    this.#screenshots = screenshots
  }

  /** Logs in with a fresh profile, and opens the panel from the sidebar. */
  async open({ url, language, hasPanel = true }) {
    await this.page?.context().close()
    const context = await this.#browser.newContext({
      locale: language,
      viewport: { width: 1600, height: 1000 },
      reducedMotion: 'reduce',
    })
    context.setDefaultTimeout(PATIENCE_MS)
    this.page = await context.newPage()
    this.page.on('pageerror', error => this.#problems.push(error.stack))
    this.page.on('dialog', dialog => this.#problems.push(`a dialog: ${dialog.message()}`) && dialog.dismiss())
    this.page.on(
      'request',
      request =>
        request.url().startsWith('http') &&
        new URL(request.url()).origin !== new URL(url).origin &&
        this.#problems.push(request.url()),
    )
    this.language = language
    this.panel = this.page.locator('.cg-page')
    this.rows = this.panel.locator('.cg-tickets [data-ticket]')
    this.waiting = this.panel.locator('.cg-inbox [data-ticket]')
    this.entry = this.page.getByRole('button', { name: language === 'zh' ? '代理管家' : 'Concierge', exact: true })
    this.toast = this.panel.locator('.cg-toast')
    await this.page.goto(url)
    if (hasPanel) return this.enter()
    await this.page.getByRole('button', { name: 'Plugins' }).waitFor()
    assert.equal(await this.entry.count(), 0)
  }

  async enter() {
    await this.entry.click()
    await this.settled()
  }

  /** Opens the Session with that title from the sidebar. */
  async openChat(title) {
    const link = this.page.getByText(title, { exact: true }).first()
    // The sidebar may show the workspace folded.
    await soon(async () => {
      if (!(await link.isVisible())) await this.page.getByText('workspace', { exact: true }).first().click()
      await link.click({ timeout: 3000 })
    })
  }

  /** Waits until the page shows the answer to what was last chosen. */
  async settled() {
    await this.page.locator('.cg-page[aria-busy=false]').waitFor()
  }

  async click(name, within = this.panel, role = 'button') {
    await within.getByRole(role, { name, exact: true }).click()
    await this.settled()
  }

  async choose(list) {
    await this.panel.locator('.cg-chip', { hasText: new RegExp(`^${list} `) }).click()
    await this.settled()
  }

  /** Opens a Ticket's page with one click, in the middle of its row. */
  async visit(row) {
    await row.locator('h3 a').waitFor()
    await row.locator('.cg-summary').click({ force: true })
    await this.panel.locator('.cg-ticket').waitFor()
  }

  async back() {
    await this.panel.getByRole('link', { name: '←' }).click()
    await this.panel.locator('.cg-board').waitFor()
  }

  row(title) {
    return this.rows.filter({ has: this.page.getByRole('heading', { name: title, exact: true }) })
  }

  section(name) {
    return this.panel.getByRole('region', { name, exact: true })
  }

  kpi(name) {
    return this.panel.locator('.cg-kpi', { hasText: name })
  }

  titles(rows = this.rows) {
    return rows.locator('h3').allTextContents()
  }

  /** Waits until the element's text has each of these. */
  reads(element, texts, withinMs) {
    return soon(async () => {
      const shown = (await element.allInnerTexts()).join('\n').replaceAll(/\s+/g, ' ')
      for (const text of texts) assert.ok(shown.includes(text), `expected ${JSON.stringify(text)} in: ${shown}`)
    }, withinMs)
  }

  async photograph(name) {
    const path = join(this.#screenshots, `${name}.png`)
    await this.page.screenshot({ path })
    return path
  }

  assertClean() {
    assert.deepEqual(this.#problems.splice(0), [])
  }

  describe(step) {
    return Promise.resolve()
      .then(async () => `The page is in ${await this.photograph(`failed-${step}`)}`)
      .catch(String)
  }
}
