// Steps of an operator who reads a Router's chat.

import assert from 'node:assert/strict'
import { soon } from './tab.mjs'

const rowsOf = tab => tab.page.locator('.cg-news li').filter({ visible: true })

export const opensChat = (tab, title) => tab.openChat(title)

/** With nothing unfolded, our rows are exactly these. */
export async function readsNews(tab, expected) {
  await soon(async () => {
    const shown = (await rowsOf(tab).allInnerTexts()).map(text => text.replaceAll(/\s+/g, ' ').trim())
    assert.deepEqual(shown, expected)
  })
  await tab.photograph(`chat-${tab.language}`)
}

export const findsNews = (tab, text) => rowsOf(tab).filter({ hasText: text }).first().waitFor()

export async function followsNews(tab, text) {
  await rowsOf(tab).last().getByRole('link').click()
  await tab.reads(tab.panel.locator('.cg-ticket'), [text])
}
