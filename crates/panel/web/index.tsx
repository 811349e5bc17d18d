// The browser half: an entry in the sidebar, and the page that it opens.

import diffView from 'react-diff-view/style/index.css'
import { Page } from './Page'
import { Entry } from './parts/Bell'
import { isOurs, onMove } from './state/route'
import { en } from './strings/en'
import { zh } from './strings/zh'
import charts from './styles/charts.css'
import diff from './styles/diff.css'
import goal from './styles/goal.css'
import page from './styles/page.css'
import review from './styles/review.css'
import rows from './styles/rows.css'
import stats from './styles/stats.css'

const KEY = 'dsh-concierge'
const LOCALE = 'concierge'

export const inject = ['slots', 'locale', 'layout']

export function apply(ctx: Harness.Context) {
  // The config can choose another language than the Harness's, so the page only asks which one that is.
  ctx.effect(() =>
    ctx.locale.register(LOCALE, { zh: { title: zh.title, language: 'zh' }, en: { title: en.title, language: 'en' } }),
  )
  ctx.effect(() => {
    const style = document.head.appendChild(document.createElement('style'))
    style.textContent = [diffView, page, charts, rows, review, diff, goal, stats].join('\n')
    return () => style.remove()
  })
  const translate = ctx.locale.bind(LOCALE)
  const openSession = async (id: string) => {
    const open = () => ctx.get('uiWorkspace')?.openSession(id)
    try {
      open()
    } catch {
      // The page forgets a Session when its worker is unloaded, and opens only those that it knows.
      await ctx.get('sessions')?.refresh()
      open()
    }
  }
  const Main = ({ t }: { t: Harness.Translate }) => (
    <Page harnessLanguage={t('language') === 'zh' ? 'zh' : 'en'} openSession={openSession} />
  )
  const followLink = () => void (isOurs(location.hash) && ctx.layout.selectPanel(KEY))
  ctx.slots.inject('main', () => {
    const offs = [ctx.slots.register({ name: 'main', key: KEY, locale: LOCALE }, Main), onMove(followLink)]
    followLink()
    return () => offs.forEach(off => off())
  })
  ctx.slots.inject('sidebar.panellist', () =>
    ctx.slots.register(
      { name: 'sidebar.panellist', id: KEY, order: 60, label: () => translate('title'), locale: LOCALE },
      Entry,
    ),
  )
}
