// From a request to a landed change and its revert. Filing, commenting, sending back, landing and reverting use the
// keyboard alone.

import assert from 'node:assert/strict'
import { readFile } from 'node:fs/promises'
import { posesForReadme } from './posing.mjs'
import { soon } from './tab.mjs'

async function tabTo(tab, target) {
  await target.waitFor()
  for (let presses = 0; !(await target.evaluate(element => element === document.activeElement)); presses++) {
    assert.ok(presses < 120, `the Tab key does not reach ${target}`)
    await tab.page.keyboard.press('Tab')
  }
}

async function press(tab, name, role = 'button') {
  const target = tab.panel.getByRole(role, { name, exact: true }).first()
  await tabTo(tab, target)
  await soon(async () => assert.notEqual(await target.getAttribute('aria-disabled'), 'true'))
  await tab.page.keyboard.press('Enter')
}

async function shownTicket(tab, not) {
  await tab.page.waitForURL(({ hash }) => hash.startsWith('#concierge/') && !hash.endsWith(`/${not}`))
  await tab.settled()
  return tab.page.url().split('/').pop()
}

export async function files(tab, { text, project, file }) {
  await press(tab, 'New Ticket')
  await tab.page.keyboard.type(text)
  await tabTo(tab, tab.panel.getByRole('combobox', { name: 'Project' }))
  await tab.page.keyboard.type(project)
  await tab.panel.getByLabel('Files').setInputFiles(file)
  await press(tab, 'File it')
  const id = await shownTicket(tab)
  await press(tab, '← Concierge', 'link')
  return id
}

/** The only result that waits is in the list of what waits, and once among all Tickets. The sidebar counts it once. */
export async function seesOneResult(tab, title) {
  await tab.reads(tab.waiting, [title, 'Ready to land', 'Check passed', 'No new test'])
  await soon(async () => {
    const { attention } = await tab.page.evaluate(async () => (await fetch('api/concierge/panel')).json())
    const needs = attention.filter(({ kind }) => kind === 'ticket').map(({ why }) => why)
    assert.deepEqual(needs, ['result'])
    assert.equal(await tab.page.locator('.cg-entry').first().getAttribute('data-count'), String(attention.length))
    assert.equal(await tab.kpi('Needs you').locator('strong').innerText(), '1')
    for (const [place, links] of [
      [tab.waiting, 1],
      [tab.rows, 1],
      [tab.panel, 2],
    ])
      assert.equal(await place.getByRole('link', { name: title }).count(), links)
  })
}

export async function comments(tab, { title, line, text }) {
  await tabTo(tab, tab.rows.getByRole('link', { name: title }))
  await tab.page.keyboard.press('Enter')
  const file = tab.panel.locator('details', { hasText: 'src/cart.js' })
  await tabTo(tab, file.getByRole('button').first())
  while (
    !(await file
      .getByRole('button', { name: `Comment on line ${line}` })
      .evaluate(button => button === document.activeElement))
  )
    await tab.page.keyboard.press('ArrowDown')
  await tab.page.keyboard.press('Enter')
  await tab.page.keyboard.type(text)
  await tab.page.keyboard.press('Escape')
  assert.ok((await file.locator('.token.keyword').count()) > 0, 'the code has colours')
  // The link and the draft both outlive a reload.
  await tab.page.reload()
  await tab.reads(tab.panel, [`src/cart.js:${line} ${text}`, 'Request changes (1)'])
}

export async function requestsChanges(tab, text) {
  const earlier = await shownTicket(tab)
  await press(tab, 'Request changes (1)')
  await tab.page.keyboard.type(text)
  await tab.page.keyboard.press('Control+Enter')
  return shownTicket(tab, earlier)
}

/** The page of a result that was sent back offers no Land, and further comments from it go to the same reviser. */
export async function commentsAgain(tab, { line, text }) {
  const reviser = await shownTicket(tab)
  await tab.page.goBack()
  const earlier = await shownTicket(tab, reviser)
  await tab.reads(tab.panel.locator('.cg-bar-of-actions'), ['Being revised'])
  assert.equal(await tab.panel.getByRole('button', { name: 'Land', exact: true }).count(), 0)
  await tab.click(`Comment on line ${line}`, tab.panel.locator('details', { hasText: 'src/cart.js' }))
  await tab.page.keyboard.type(text)
  await press(tab, 'Send with 1 comment')
  return shownTicket(tab, earlier)
}

/** Each comment is in the row under its line, and a file that only the first revision changed is not shown. */
export async function seesWhatChanged(tab, { comments: expected, untouched }) {
  const changes = tab.section('Changes')
  for (const { code, text } of expected) {
    const row = changes.locator('tr.diff-widget', { hasText: text })
    await tab.reads(row.locator('xpath=preceding-sibling::tr[1]'), [code])
  }
  assert.equal(await changes.locator('details', { hasText: untouched }).count(), 0)
  await tab.click('The whole change')
  await changes.locator('details', { hasText: untouched }).waitFor()
}

export async function comparesRevisions(tab, { from, to, added }) {
  const changes = tab.section('Changes')
  await tab.click('Compare revisions')
  await changes.getByRole('combobox', { name: /^From/ }).selectOption(String(from))
  await changes.getByRole('combobox', { name: /^To/ }).selectOption(String(to))
  await tab.reads(changes.locator('.diff-code-insert'), [added])
}

/** Opens the preview in its own tab, and returns its link. The preview shows its code and the headers that it got. */
export async function previews(tab, code) {
  const context = tab.page.context()
  await press(tab, 'Preview')
  const link = tab.panel.getByRole('link', { name: 'Open the preview' })
  const [opened] = await Promise.all([context.waitForEvent('page'), link.click()])
  await tab.reads(opened.locator('body'), [code])
  assert.match(opened.url(), /^http:\/\/[^./]+\.localhost:\d+\/$/)
  assert.deepEqual(await opened.evaluate(() => [window.opener, document.referrer]), [null, ''])

  const ofHarness = await context.cookies(tab.page.url())
  assert.ok(ofHarness.length > 0, 'the Harness has set a cookie')
  const sent = await (await opened.reload()).request().allHeaders()
  const seen = JSON.stringify(sent) + (await opened.locator('body').innerText())
  for (const { name, value } of ofHarness) assert.ok(!seen.includes(`${name}=${value}`), `the preview got ${name}`)
  await opened.close()
  return link.getAttribute('href')
}

export async function lands(tab) {
  await press(tab, 'Land')
  await tab.reads(tab.panel.locator('.cg-bar-of-actions'), ['Landed'])
}

export async function beginsToRevert(tab, reason) {
  await tab.panel.getByRole('link', { name: 'Open the preview' }).waitFor({ state: 'detached' })
  await press(tab, 'Revert')
  await tab.panel.getByRole('textbox', { name: 'Why is it reverted?' }).waitFor()
  await tab.page.keyboard.type(reason)
}

/** The reverted Ticket gives the reason and offers Reopen, and it and its revert link to each other. */
export async function reverts(tab, reason) {
  const bar = tab.panel.locator('.cg-bar-of-actions')
  const notices = tab.panel.locator('.cg-ticket > .cg-notice')
  const reverted = await shownTicket(tab)
  await press(tab, 'Revert it')
  await tab.reads(bar, ['Reverted', 'Reopen'])
  await tab.reads(notices, [`The operator's reason: ${reason}`])
  await notices.filter({ hasText: 'Its revert' }).getByRole('link').click()
  await tab.reads(bar, ['Landed'])
  await notices.filter({ hasText: 'Reverts' }).getByRole('link', { name: reverted }).waitFor()
}

export async function follows(tab, { ticket, texts }) {
  await tab.page.goto(new URL(`#concierge/${ticket}`, tab.page.url()).href)
  await tab.reads(tab.panel.locator('.cg-ticket'), texts)
}

/** For the README. */
export async function poses(tab) {
  await tab.page.setViewportSize({ width: 1280, height: 1050 })
  await tab.click('Side by side')
  await tab.panel.evaluate(panel => panel.scrollTo(0, 0))
  await tab.panel.locator('.diff-split .cg-comment').waitFor()
  await tab.photograph('review')
  await posesForReadme(tab, 'review')
  await tab.click('Unified')
}

/** Neither a preview nor the file's own address may run it. */
export async function opensHostileFiles(tab, { binary }) {
  const { page, panel } = tab
  const shown = panel.locator('.cg-preview')
  await tab.click('page.html')
  await tab.reads(shown, ['<script>'])
  await tab.click('picture.svg')
  await soon(async () => assert.equal(await shown.locator('img').evaluate(image => image.naturalWidth), 9))
  await tab.click('notes.md')
  await tab.reads(shown, ['<img src=x', 'tracker'])
  assert.equal(await shown.locator('img, a[href^=javascript]').count(), 0)
  for (const name of ['page.html', 'picture.svg']) {
    const href = await panel.getByRole('link', { name: `Download ${name}` }).evaluate(link => link.href)
    await Promise.all([page.waitForEvent('download'), page.evaluate(url => location.assign(url), href)])
  }
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    panel.getByRole('link', { name: 'Download 数据 1.bin' }).click(),
  ])
  assert.deepEqual([download.suggestedFilename(), [...(await readFile(await download.path()))]], ['数据 1.bin', binary])
  assert.equal(await page.evaluate(() => localStorage.ran), undefined)
}

/** Returns how many lines were drawn at first, and the longest that the page was busy on the way down. */
export async function scrollsThroughALongDiff(tab, lastLine) {
  await tab.panel.locator('.diff-line').first().waitFor()
  const drawn = await tab.panel.locator('.diff-line').count()
  const longestMs = await tab.panel.evaluate(async panel => {
    let longest = 0
    for (let top = 0; top < panel.scrollHeight; top += 2500) {
      const before = performance.now()
      panel.scrollTo(0, top)
      await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))
      longest = Math.max(longest, performance.now() - before)
    }
    return longest
  })
  await tab.panel.locator('.cg-piece').last().scrollIntoViewIfNeeded()
  await tab.panel.locator(`[aria-label="Comment on line ${lastLine}"]`).waitFor()
  return { drawn, longestMs }
}
