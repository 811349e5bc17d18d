// A goal: its plan, its steps and its one result.

import assert from 'node:assert/strict'
import { soon } from './tab.mjs'

const card = (tab, step) => tab.section('Plan').locator(`[data-step="${step}"]`)
const bar = tab => tab.panel.locator('.cg-bar-of-actions')

export async function filesAGoal(tab, { text, project }) {
  await tab.click('New Ticket')
  await tab.page.keyboard.type(text)
  await tab.panel.getByRole('combobox', { name: 'Project' }).selectOption(project)
  await tab.panel.getByRole('checkbox', { name: 'Show me a plan first' }).check()
  await tab.click('File it')
  await tab.page.waitForURL(({ hash }) => hash.startsWith('#concierge/'))
  return tab.page.url().split('/').pop()
}

export async function seesPlan(tab, { revision, layers, edges }) {
  await tab.reads(bar(tab), [`Approve revision ${revision}`])
  const shown = await tab.panel
    .locator('.cg-layer')
    .evaluateAll(all => all.map(layer => [...layer.children].map(step => step.dataset.step)))
  assert.deepEqual(shown, layers)
  await soon(async () => assert.equal(await tab.panel.locator('.cg-edges path').count(), edges))
}

export async function sendsThePlanBack(tab, text) {
  await tab.click('Send it back')
  await tab.page.keyboard.type(text)
  await tab.panel.locator('form button[type=submit]').click()
}

export const dropsAStep = (tab, step) => tab.click('Drop', card(tab, step))

export async function beginsToEdit(tab, { step, text }) {
  await tab.click('Edit', card(tab, step))
  await tab.panel.getByRole('textbox', { name: 'Task' }).fill(text)
}

export async function seesAFailedStep(tab, { step, why, progress }) {
  await tab.reads(card(tab, step), ['Failed', why, 'Reopen', 'Skip', 'Plan the rest again'])
  const texts = [progress, `The step ${step}`, 'has failed']
  await tab.reads(tab.panel.locator('.cg-progress'), texts)
  await tab.back()
  const row = tab.rows.filter({ has: tab.page.locator('.cg-progress') })
  await tab.reads(row, ['A step has failed', ...texts])
  await tab.visit(row)
}

export async function readsAStepsDiff(tab, { step, added }) {
  await tab.click('Its changes', card(tab, step))
  await tab.reads(tab.section('Plan').locator('.diff-code-insert'), [added])
}

export const reopensAStep = (tab, step) => tab.click('Reopen', card(tab, step))

export async function goesToAStepAndBack(tab, step) {
  await card(tab, step).getByRole('link').click()
  await tab.panel.locator('.cg-notice', { hasText: 'Its goal' }).getByRole('link').click()
  await card(tab, step).waitFor()
}

export async function landsTheGoal(tab, progress) {
  await tab.click('Land', bar(tab))
  await tab.reads(bar(tab), ['Landed'])
  await tab.reads(tab.panel.locator('.cg-progress'), [progress])
}
