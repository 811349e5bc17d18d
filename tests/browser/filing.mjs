// Steps of an operator who writes a new Ticket, and is interrupted. They are in English.

import assert from 'node:assert/strict'
import { isAccessible, passesCheck } from './looks.mjs'
import { soon } from './tab.mjs'

const form = tab => tab.panel.getByRole('form', { name: 'New Ticket' })
const choice = (tab, name) => form(tab).locator(`select[name=${name}]`)
const filesField = tab => form(tab).locator('input[type=file]')

async function draftOf(tab) {
  return {
    text: await form(tab).getByRole('textbox').inputValue(),
    project: await choice(tab, 'project').inputValue(),
    model: await choice(tab, 'model').inputValue(),
    files: await filesField(tab).evaluate(input => [...input.files].map(({ name }) => name)),
  }
}

export async function keepsADraft(tab, { text, project }) {
  await tab.click('New Ticket')
  await form(tab).getByRole('textbox').fill(text)
  await choice(tab, 'project').selectOption(project)
  const [model] = await choice(tab, 'model').selectOption({ index: 1 })
  await filesField(tab).setInputFiles({ name: 'list.txt', mimeType: 'text/plain', buffer: Buffer.from('Tea') })
  await tab.page.getByRole('button', { name: 'New Session' }).last().click()
  await tab.panel.waitFor({ state: 'detached' })
  await tab.enter()
  await soon(async () => assert.deepEqual(await draftOf(tab), { text, project, model, files: ['list.txt'] }))
  await tab.page.reload()
  await tab.reads(form(tab), ['could not keep these, so choose again: list.txt'])
  assert.deepEqual(await draftOf(tab), { text, project, model, files: [] })
  await choice(tab, 'project').selectOption('')
  await choice(tab, 'model').selectOption('')
}

export async function choosesTooLargeAFile(tab, file) {
  await filesField(tab).setInputFiles(file)
  await tab.reads(form(tab), ['is 150 MB, and a file may be at most 100 MB'])
  assert.equal(await form(tab).getByRole('button', { name: 'File it' }).getAttribute('aria-disabled'), 'true')
  await passesCheck(tab, 'new-ticket')
  await filesField(tab).setInputFiles([])
}

/** The request reaches the engine, and its answer is lost. */
export async function losesTheAnswer(tab) {
  let resolve
  const hasShownProgress = new Promise(done => (resolve = done))
  await tab.page.route(/\/panel\/ask\?/, async route => {
    await route.fetch()
    await hasShownProgress
    await route.abort()
  })
  await tab.click('File it', form(tab))
  await form(tab).getByRole('progressbar', { name: 'Sending' }).waitFor()
  resolve()
  await tab.reads(tab.toast, ['It is not known whether that was done'])
  await tab.page.unrouteAll({ behavior: 'wait' })
  await isAccessible(tab)
}

/** Returns the Ticket whose page opens. */
export async function filesItAgain(tab) {
  await tab.page.reload()
  await tab.click('File it', form(tab))
  await tab.panel.locator('.cg-ticket').waitFor()
  await tab.reads(tab.toast, ['had been done already'])
  return tab.page.url().split('/').pop()
}
