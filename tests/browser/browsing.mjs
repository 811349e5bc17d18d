// Steps through the sample week, in the tab's language.

import assert from 'node:assert/strict'
import { soon } from './tab.mjs'
import { BLOCKED, FAILED, FAILED_TEST, REOPENED, RUNNING, WAITING, WORDS } from './words.mjs'

const figure = async (tab, name) => Number.parseInt(await tab.kpi(name).locator('strong').innerText())

const listed = tab => tab.rows.evaluateAll(rows => rows.map(row => row.dataset.ticket))

/** The ids on every page of the list, by the pager's buttons. */
async function everyPage(tab) {
  const [previous, next] = WORDS[tab.language].pager
  const ids = await listed(tab)
  const [first] = ids
  const button = tab.panel.getByRole('button', { name: next, exact: true })
  let turns = 0
  for (; (await button.count()) > 0 && (await button.isEnabled()); turns++) {
    await tab.click(next)
    ids.push(...(await listed(tab)))
  }
  for (; turns > 0; turns--) await tab.click(previous)
  assert.equal((await listed(tab))[0], first)
  return ids
}

export async function seesWhatNeedsThem(tab) {
  const words = WORDS[tab.language]
  await tab.reads(tab.panel, [...words.header, words.testAttention])
  assert.deepEqual(await tab.titles(tab.waiting), [BLOCKED, FAILED, FAILED_TEST])
  const first = tab.panel.locator('.cg-board > :first-child')
  await tab.reads(first, [`${words.inbox} 4`, words.dropped])
  await tab.reads(tab.row(BLOCKED), [...words.blocked, 'billing or shipping'])
  await tab.reads(tab.row(FAILED), [...words.failed, 'answers 403'])
  await tab.reads(tab.section(words.sections[1]), [RUNNING, words.working, 'Copied 7 of 12'])
  assert.equal(await tab.rows.or(tab.waiting).getByRole('button').count(), 0, 'a read-only row offers no action')
  await tab.click(words.pauseAll)
  await tab.reads(tab.toast, ['Router', 'panelActions: true'])
  await tab.toast.getByRole('button').click()
}

/** `tickets` is what the CLI lists, and `midnight` the start of the host's day. */
export async function filtersAndPages(tab, { tickets, midnight }) {
  const { ranges, lists } = WORDS[tab.language]
  const isTest = ({ title }) => title.startsWith('smoke')
  const ids = keep => tickets.filter(keep).map(({ id }) => id)
  await tab.choose(lists[1])
  assert.equal(await tab.rows.count(), 20)
  assert.deepEqual(
    await everyPage(tab),
    ids(ticket => !isTest(ticket)),
  )
  await tab.click(ranges[0], tab.panel, 'tab')
  assert.deepEqual(
    await everyPage(tab),
    ids(ticket => ticket.updatedAt >= midnight),
  )
  // The range is a group of tabs, so the arrow keys move it.
  for (const range of ranges.slice(1)) {
    await tab.page.keyboard.press('ArrowRight')
    await tab.panel.getByRole('tab', { name: range, selected: true }).waitFor()
    await tab.settled()
    assert.equal(await tab.rows.count(), 20)
  }
  await tab.choose(lists[2])
  assert.deepEqual(await listed(tab), ids(isTest))
}

export async function followsEachKpi(tab) {
  const { kpis, sections, waiting, deliveries } = WORDS[tab.language]
  const behind = [
    tab.rows,
    tab.section(sections[1]).locator('li'),
    tab.rows,
    tab.rows,
    tab.rows,
    tab.section(sections[4]).locator('tbody tr'),
  ]
  for (const [index, name] of kpis.entries()) {
    await tab.kpi(name).press('Enter')
    await tab.settled()
    assert.equal(await behind[index].count(), await figure(tab, name), name)
    if (index === 0) assert.deepEqual(await tab.titles(), [BLOCKED, FAILED, FAILED_TEST])
    if (index === 2) await tab.reads(tab.row(WAITING), [waiting])
  }
  await tab.reads(tab.section(sections[4]), deliveries)
}

export async function searchesAndReadsDetails(tab) {
  const words = WORDS[tab.language]
  const search = tab.panel.getByRole('searchbox', { name: words.search })
  await tab.choose(words.lists[0])
  await search.fill('%')
  await tab.reads(tab.panel, [words.noMatch])
  await search.fill('对账')
  await soon(async () => assert.deepEqual(await tab.titles(), ['给账单模块补上文档']))
  await search.fill("BACKUP'S lock")
  await soon(async () => assert.deepEqual(await tab.titles(), [REOPENED]))
  await tab.reads(tab.rows, [...words.reopened, 'findings.md', 'token'])
  await tab.visit(tab.rows)
  await tab.reads(tab.panel, [...words.facts, 'only while the backup runs'])
  assert.doesNotMatch(
    await tab.panel.innerText(),
    /Reopened Ticket:|Rules for delivery|重开工单：|交付约束/,
    'the handover is for the worker',
  )
  // No Session was ever made for the sample's closed Tickets.
  await tab.click(words.link)
  await tab.reads(tab.panel, [words.gone])
  await tab.back()

  await search.fill('image cache')
  await soon(async () => assert.deepEqual(await tab.titles(), [RUNNING]))
  await tab.visit(tab.rows)
  await tab.panel.getByRole('button', { name: words.link }).click()
  await tab.panel.waitFor({ state: 'detached' })
  await tab.reads(tab.page.locator('body'), [RUNNING, 'Run a command'])
  await tab.enter()
  assert.deepEqual(await tab.titles(), [RUNNING], 'the search outlives a visit to a Session')
}

export async function readsChartsAndSections(tab) {
  const words = WORDS[tab.language]
  const [charts, , sources, decisions] = words.sections.map(name => tab.section(name))
  const { flow, verdicts } = (await tab.page.evaluate(async () => (await fetch('api/concierge/panel')).json())).charts
  const legend = async () => (await charts.locator('figure').first().locator('b').allInnerTexts()).map(Number)
  for (const [index, point] of [
    [1, 'hover'],
    [3, 'focus'],
  ]) {
    await charts.getByRole('img').nth(index)[point]()
    const { created, completed, failed } = flow.days[index]
    await soon(async () => assert.deepEqual(await legend(), [created, completed, failed]))
  }
  const donut = charts.locator('figure').last()
  await donut.locator('li').nth(1).hover()
  await soon(async () =>
    assert.deepEqual(await donut.locator('text').allTextContents(), [String(verdicts[1].value), '50%']),
  )
  for (const section of [sources, decisions]) await section.getByRole('button', { expanded: false }).click()
  await tab.reads(sources, [...words.sources, 'guest', 'delete the old backups'])
  await sources.getByRole('searchbox').fill('GUEST')
  await soon(async () => assert.equal(await sources.getByRole('listitem').count(), 1))
  await tab.reads(decisions, [...words.decisions, 'Lunch is here.', 'Chatter.'])
}
