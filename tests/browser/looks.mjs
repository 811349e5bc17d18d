// The panel in each theme and width: nothing may stick out or break a rule of accessibility, and the pictures are left
// for a person to look at.

import assert from 'node:assert/strict'
import axe from 'axe-core'
import { inOtherLanguage, WANTS_PICTURES } from './disguise.mjs'
import { soon } from './tab.mjs'
import { WORDS } from './words.mjs'

const LOOKS = [
  ['light', 1280],
  ['dark', 1280],
  ['dark', 390],
  ['light', 390],
]
const RULES = { runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'] }

function overflowing(panel) {
  const edge = panel.getBoundingClientRect().right
  return [...panel.querySelectorAll('*:not(.cg-markdown table *)')]
    .filter(each => each.getBoundingClientRect().right > edge + 1)
    .map(each => each.outerHTML.slice(0, 80))
}

async function violations(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source)
  // The Harness lays empty layers over the page, beneath which no contrast would be worked out.
  const alone = await page.addStyleTag({
    content:
      ':has(.cg-page) > :not(.cg-page, :has(.cg-page)) * , :has(.cg-page) > :not(.cg-page, :has(.cg-page)) { visibility: hidden !important }',
  })
  const found = await page.evaluate(rules => window.axe.run('.cg-page', rules), RULES)
  await alone.evaluate(style => style.remove())
  // A colour that cannot be worked out is no violation, so most must have been.
  const [measured, unsure] = [found.passes, found.incomplete].map(
    rules => rules.find(({ id }) => id === 'color-contrast')?.nodes.length ?? 0,
  )
  assert.ok(
    measured > unsure,
    `the contrast of ${unsure} elements is unknown, and of ${measured} known: ${found.incomplete.map(rule => rule.nodes[0]?.any[0]?.message)}`,
  )
  return found.violations.map(
    ({ id, nodes }) =>
      `${id}: ${nodes
        .slice(0, 3)
        .map(({ html, failureSummary }) => `${html.slice(0, 120)} ${failureSummary}`)
        .join(' | ')}`,
  )
}

export async function isAccessible(tab) {
  assert.deepEqual(await violations(tab.page), [])
}

/** The rules are checked in English, once in each theme and once at each width. */
async function goThroughLooks(tab, name, language) {
  const { page, panel } = tab
  for (const [index, [colorScheme, width]] of LOOKS.entries()) {
    await page.emulateMedia({ colorScheme })
    await page.setViewportSize({ width, height: 900 })
    await soon(async () => {
      const lightness = await panel.evaluate(element =>
        Number(getComputedStyle(element).backgroundColor.match(/\d+/)[0]),
      )
      assert.equal(lightness > 128, colorScheme === 'light')
      assert.ok((await panel.evaluate(element => element.clientWidth)) > width / 1.5)
      assert.deepEqual(await panel.evaluate(overflowing), [])
    })
    await page.setViewportSize({ width, height: await panel.evaluate(element => Math.min(element.scrollHeight, 5000)) })
    await page.mouse.move(0, 0)
    await tab.photograph(`${name}-${language}-${colorScheme}-${width}`)
    if (language === 'en' && index % 2 === 0) await isAccessible(tab)
  }
  await page.setViewportSize({ width: 1600, height: 1000 })
}

export async function looksRight(tab, name) {
  await goThroughLooks(tab, name, tab.language)
  if (WANTS_PICTURES) await inOtherLanguage(tab, language => goThroughLooks(tab, name, language))
}

/** For a screen that only the run for pictures has time to see in every look. */
export const passesCheck = (tab, name) => (WANTS_PICTURES ? looksRight(tab, name) : isAccessible(tab))

export async function looksRightOpened(tab) {
  const toggle = async () => {
    for (const name of WORDS[tab.language].sections.slice(2))
      await tab.section(name).getByRole('button').first().click()
  }
  await toggle()
  await tab.panel.locator('.cg-messages li').first().waitFor()
  await looksRight(tab, 'panel')
  await toggle()
}
