// The README's pictures. Only the run for pictures writes them.

import { copyFile } from 'node:fs/promises'
import { WANTS_PICTURES, withAnswers } from './disguise.mjs'

/** The scripted model counts a few tokens for a call, where a real one counts thousands. */
const SCRIPTED_TO_REAL = 3170

const scaled = (answer, factor) =>
  JSON.parse(JSON.stringify(answer), (key, value) =>
    ['input', 'output', 'amount'].includes(key) && typeof value === 'number' ? value * factor : value,
  )

/** `name` is `panel`, for the sample week, or `review`, for a scripted worker's result. */
export async function posesForReadme(tab, name) {
  if (!WANTS_PICTURES) return
  const launcher = '~/.dsh/concierge/concierge'
  const factor = name === 'review' ? SCRIPTED_TO_REAL : 1
  const dressed = answer => ({ ...scaled(answer, factor), setup: { ...answer.setup, actions: true, launcher } })
  const size = tab.page.viewportSize()
  await withAnswers(tab, dressed, async () => {
    await tab.reads(tab.panel, [launcher])
    await tab.page.setViewportSize({ width: 1280, height: 1050 })
    await tab.panel.evaluate(panel => panel.scrollTo(0, 0))
    await tab.page.mouse.move(0, 0)
    await copyFile(await tab.photograph(`readme-${name}`), new URL(`../../docs/${name}.png`, import.meta.url))
  })
  await tab.page.setViewportSize(size)
}
