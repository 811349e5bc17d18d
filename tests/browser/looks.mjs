// The panel in each theme and width: nothing may stick out, and the pictures are left for a person to look at.

import assert from 'node:assert/strict'
import { soon } from './tab.mjs'
import { BLOCKED, WORDS } from './words.mjs'

function overflowing(panel) {
  const edge = panel.getBoundingClientRect().right
  return [...panel.querySelectorAll('*')].filter(each => each.getBoundingClientRect().right > edge + 1).map(each => each.outerHTML.slice(0, 80))
}

export async function looksRight(tab) {
  const { page, panel, language } = tab
  const { sections, details } = WORDS[language]
  const each = async (name, height, looks) => {
    for (const [colorScheme, width] of looks) {
      await page.emulateMedia({ colorScheme })
      await page.setViewportSize({ width, height })
      await soon(async () => {
        const lightness = await panel.evaluate(element => Number(getComputedStyle(element).backgroundColor.match(/\d+/)[0]))
        assert.equal(lightness > 128, colorScheme === 'light')
        assert.deepEqual(await panel.evaluate(overflowing), [])
      })
      await page.mouse.move(0, 0)
      await tab.photograph(`${name}-${language}-${colorScheme}-${width}`)
    }
  }
  await each('panel', 1000, [['light', 1600], ['dark', 1600], ['dark', 800], ['light', 800]])
  const toggle = async () => {
    for (const name of [sections[0], ...sections.slice(2)]) await tab.section(name).getByRole('button').first().click()
  }
  await toggle()
  await tab.click(details[0], tab.row(BLOCKED))
  await tab.row(BLOCKED).locator('ol').waitFor()
  await each('opened', 2400, [['light', 800]])
  await page.setViewportSize({ width: 1600, height: 1000 })
  await tab.click(details[1])
  await toggle()
}
