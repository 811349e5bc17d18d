// Notes, and what workers suggest.

const row = (tab, text) => tab.section('Notes').getByRole('row').filter({ hasText: text })

async function save(tab, text) {
  await tab.section('Notes').getByRole('textbox').fill(text)
  await tab.click('Save the note')
  await row(tab, text).waitFor()
}

export async function acceptsANote(tab, text) {
  const suggestion = tab.panel.locator('.cg-notice', { hasText: text })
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
