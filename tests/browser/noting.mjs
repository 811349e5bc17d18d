// Notes, and what workers suggest.

import assert from 'node:assert/strict'
import { passesCheck } from './looks.mjs'
import { soon } from './tab.mjs'

const row = (tab, text) => tab.section('Notes').getByRole('row').filter({ hasText: text })

async function save(tab, text) {
  await tab.section('Notes').getByRole('textbox').fill(text)
  await tab.click('Save the note')
  await row(tab, text).waitFor()
}

export async function acceptsANote(tab, text) {
  const suggestion = tab.section('Waiting for you').getByRole('listitem').filter({ hasText: text })
  await suggestion.waitFor()
  await soon(async () => {
    const { attention } = await tab.page.evaluate(async () => (await fetch('api/concierge/panel')).json())
    assert.equal(await tab.page.locator('.cg-entry').first().getAttribute('data-count'), String(attention.length + 1))
  })
  await tab.click('Accept', suggestion)
  await suggestion.waitFor({ state: 'detached' })
  await tab.section('Notes').getByRole('button', { expanded: false }).first().click()
  await tab.reads(tab.section('Notes'), [text, `${text.length} of 3,000 characters`])
}

export async function addsAndEditsANote(tab, { project, text }) {
  await tab.click('Add a note')
  await tab.section('Notes').getByRole('combobox').selectOption(project)
  await save(tab, 'A first draft')
  await tab.click('Edit', row(tab, 'A first draft'))
  await save(tab, text)
  await passesCheck(tab, 'notes')
}

export async function removesANote(tab, text) {
  await tab.click('Remove', row(tab, text))
  await row(tab, text).waitFor({ state: 'detached' })
}

/** Returns the new Ticket's id. */
export async function filesAFollowUp(tab, ticket) {
  await tab.page.evaluate(hash => (location.hash = hash), `#concierge/${ticket}`)
  const section = tab.section('Suggested follow-ups')
  await tab.click('File it', section)
  return section.getByRole('link').innerText()
}
