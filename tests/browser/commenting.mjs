// Comments on a diff that changes, and what the page says of each file and of each word. The steps are in English.

import assert from 'node:assert/strict'
import { soon } from './tab.mjs'

const fileOf = (page, name) =>
  page.locator('details', { has: page.locator('summary').getByText(name, { exact: true }) })

async function comment(page, line, text) {
  const file = fileOf(page, 'app.txt')
  await file.scrollIntoViewIfNeeded()
  await file.getByRole('button', { name: `Comment on line ${line}`, exact: true }).click()
  await file.getByRole('textbox', { name: `Comment on line ${line}`, exact: true }).fill(text)
}

/** The second tab is open before the first comment is made, so it cannot have read that comment at its start. */
export async function commentsInTwoTabs(tab) {
  const other = await tab.page.context().newPage()
  await other.goto(tab.page.url())
  await fileOf(other, 'app.txt').waitFor()
  await tab.page.bringToFront()
  await comment(tab.page, 1, 'From one tab.')
  await other.bringToFront()
  await tab.reads(other.locator('.cg-ticket'), ['app.txt:1 From one tab.'])
  await comment(other, 2, 'From the other.')
  await tab.reads(tab.panel, ['app.txt:1 From one tab.', 'app.txt:2 From the other.'])
  await other.close()
}

/** The diff has changed since the comments were made. One of them is left unsent. */
export async function findsCommentsOnTheirOwnLines(tab) {
  await tab.reads(tab.panel, ['Ready to land', 'where the line read: alpha', 'where the line read: beta'])
  const file = fileOf(tab.page, 'app.txt')
  await file.scrollIntoViewIfNeeded()
  await tab.reads(file.locator('.diff-code-insert'), ['first'])
  assert.equal(await file.getByRole('textbox').count(), 0)
  await tab.click('Remove the comment app.txt:2')
  await tab.click('Land')
  await tab.reads(tab.panel.locator('.cg-bar-of-actions'), ['Ready to land', 'You have not sent 1 comment.'])
}

export async function readsWhatHappenedToEachFile(tab, events) {
  for (const [name, words] of Object.entries(events))
    await tab.reads(fileOf(tab.page, name).locator('summary'), [words])
  const listed = tab.section('Changes').locator('.cg-file-list li')
  const total = await tab.section('Changes').locator('details').count()
  await tab.click(`Show ${total - (await listed.count())} more files`)
  assert.equal(await listed.count(), total)
}

export async function seesPictureWidths(tab, { name, widths }) {
  await tab.page.reload()
  const pictures = fileOf(tab.page, name).locator('img')
  await soon(async () => assert.deepEqual(await pictures.evaluateAll(all => all.map(one => one.naturalWidth)), widths))
}
