// What the work is worth.

import assert from 'node:assert/strict'

import { soon } from './tab.mjs'

const section = tab => tab.section('What it is worth')
const figures = (tab, group) => section(tab).getByRole('group', { name: group, exact: true })

export const seesFigures = (tab, { group, texts }) => tab.reads(figures(tab, group), texts)

export async function groupsFigures(tab, by) {
  await section(tab).getByRole('combobox', { name: 'Groups' }).selectOption(by)
}

export async function opensAFigure(tab, { group, figure, titles }) {
  await tab.click(figure, figures(tab, group))
  await soon(async () => assert.deepEqual(await figures(tab, group).getByRole('link').allTextContents(), titles))
}

/** Returns the Ticket whose page has opened. */
export async function visitsACountedResult(tab, title) {
  await section(tab).getByRole('link', { name: title, exact: true }).click()
  await tab.panel.locator('.cg-ticket').waitFor()
  return tab.page.url().split('/').pop()
}
