// Adding, changing and removing a project.

import { passesCheck } from './looks.mjs'

const row = (tab, name) => tab.section('Projects').getByRole('row').filter({ hasText: name })

async function save(tab, fields) {
  for (const [label, value] of Object.entries(fields)) await tab.section('Projects').getByLabel(label).fill(value)
  await tab.click('Save the project')
}

export async function addsAndEditsAProject(tab, { path, name, check }) {
  await tab.section('Projects').getByRole('button', { expanded: false }).first().click()
  await tab.click('Add a project')
  await save(tab, { 'The folder of the repository': path, 'Name (optional)': name, 'Check command': 'false' })
  await tab.reads(row(tab, name), ['check: false', 'Failed'])
  await tab.click('Edit', row(tab, name))
  await save(tab, { 'Check command': check })
  await tab.reads(row(tab, name), [`check: ${check}`, 'Passed'])
  await passesCheck(tab, 'projects')
}

export async function removesAProject(tab, name) {
  await tab.click('Remove', row(tab, name))
  await row(tab, name).waitFor({ state: 'detached' })
}
