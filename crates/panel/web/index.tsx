// The browser half: an entry in the sidebar, and the page that it opens.

import { Page } from './Page'
import { Bell } from './parts/Bell'
import { en } from './strings/en'
import { zh } from './strings/zh'
import charts from './styles/charts.css'
import page from './styles/page.css'
import rows from './styles/rows.css'

const KEY = 'dsh-concierge'
const LOCALE = 'concierge'

export const inject = ['slots', 'locale']

export function apply(ctx: Harness.Context) {
  // The config can choose another language than the Harness's, so the page only asks which one that is.
  ctx.effect(() => ctx.locale.register(LOCALE, { zh: { title: zh.title, language: 'zh' }, en: { title: en.title, language: 'en' } }))
  ctx.effect(() => {
    const style = document.head.appendChild(document.createElement('style'))
    style.textContent = [page, charts, rows].join('\n')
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
  const Main = ({ t }: { t: Harness.Translate }) => <Page harnessLanguage={t('language') === 'zh' ? 'zh' : 'en'} openSession={openSession} />
  ctx.slots.inject('main', () => ctx.slots.register({ name: 'main', key: KEY, locale: LOCALE }, Main))
  ctx.slots.inject('sidebar.panellist', () =>
    ctx.slots.register({ name: 'sidebar.panellist', id: KEY, order: 60, label: () => translate('title'), locale: LOCALE }, Bell),
  )
}
