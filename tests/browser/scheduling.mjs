// Managing a schedule from the panel. The steps are in English.

import assert from 'node:assert/strict'
import { isAccessible } from './looks.mjs'
import { soon } from './tab.mjs'

async function press(within, name) {
  const button = within.getByRole('button', { name, exact: true })
  await soon(async () => assert.notEqual(await button.getAttribute('aria-disabled'), 'true'))
  await button.click()
}

export async function managesASchedule(tab) {
  const section = tab.section('Schedules')
  const field = name => section.getByRole('textbox', { name })
  const row = section.getByRole('row').filter({ hasText: 'Tidy the logs' })
  await press(section, 'Add a schedule')
  await field('What is to be done?').fill('Tidy the logs')
  await field('Name').fill('tidy')
  await field('Times').fill('0 9 2 1 *')
  await section.getByRole('combobox', { name: 'Project' }).selectOption('shop')
  await isAccessible(tab)
  await press(section, 'Save the schedule')
  await tab.reads(row, ['tidy', '0 9 2 1 *', 'shop'])
  await section.locator('form').waitFor({ state: 'detached' })

  await press(row, 'Edit')
  await field('Times').fill('0 9 3 1 *')
  await press(section, 'Save the schedule')
  await tab.reads(row, ['0 9 3 1 *', 'shop'])

  await press(row, 'Remove')
  await press(row, 'Yes, remove it')
  await row.waitFor({ state: 'detached' })
}
