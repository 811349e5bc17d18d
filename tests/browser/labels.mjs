// Steps through the sample week that hold each label against what stands under it. They are in English.

import assert from 'node:assert/strict'
import { isAccessible } from './looks.mjs'
import { soon } from './tab.mjs'

async function unfold(tab, name) {
  const section = tab.section(name)
  const button = section.locator('h2 button')
  if ((await button.getAttribute('aria-expanded')) === 'false') await button.click()
  return section
}

export async function seesWhatCameOfEachMessage(tab) {
  const sources = await unfold(tab, 'Sources')
  await sources.getByRole('searchbox').fill('')
  const messages = sources.locator('.cg-messages li')
  await tab.reads(messages.filter({ hasText: 'Lunch is here.' }), ['Ignored', 'Chatter.'])
  for (const text of ['The disk on the build box', 'which version runs on staging'])
    await messages.filter({ hasText: text }).locator('a[href^="#concierge/"]').waitFor()

  const decisions = await unfold(tab, 'Decisions')
  await decisions.getByRole('searchbox').fill('LUNCH IS')
  await soon(async () => assert.equal(await decisions.locator('tbody tr').count(), 1))
  await tab.reads(decisions, ['Chatter.'])
  await isAccessible(tab)
  for (const name of ['Sources', 'Decisions']) await tab.section(name).locator('h2 button').click()
}

export async function seesTheRangeOfTheFigures(tab) {
  const chosen = tab.panel.getByRole('tab', { selected: true })
  const search = tab.panel.getByRole('searchbox', { name: 'Search all Tickets' })
  await tab.click('Today', tab.panel, 'tab')
  await tab.reads(chosen, ['Today'])
  await search.fill('backup')
  await tab.reads(chosen, ['All time'])
  await search.fill('')
  await tab.reads(chosen, ['Today'])

  await tab.page.route('**/api/concierge/panel?*', route => route.abort())
  await tab.click('7 days', tab.panel, 'tab')
  await tab.reads(tab.panel, ['The plugin cannot be reached'])
  assert.equal((await chosen.innerText()).trim(), 'Today')
  await tab.page.unrouteAll()
  await tab.click('All time', tab.panel, 'tab')
  await tab.reads(chosen, ['All time'])
}
