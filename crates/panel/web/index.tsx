// The browser half: an entry in the sidebar, the page that it opens, and our rows in a Router's chat.

import diffView from 'react-diff-view/style/index.css'
import type { News } from './chat/news'
import { NewsRows } from './chat/NewsRows'
import { NEWS_NODE, newsNode } from './chat/node'
import { Page } from './Page'
import { Entry } from './parts/Bell'
import { watchForRestarts } from './state/restart'
import { isOurs, onMove } from './state/route'
import { en } from './strings/en'
import { zh } from './strings/zh'
import charts from './styles/charts.css'
import chat from './styles/chat.css'
import diff from './styles/diff.css'
import goal from './styles/goal.css'
import inbox from './styles/inbox.css'
import page from './styles/page.css'
import review from './styles/review.css'
import rows from './styles/rows.css'
import stats from './styles/stats.css'

const KEY = 'dsh-concierge'
const LOCALE = 'concierge'

export const inject = ['slots', 'locale', 'layout']

const languageOf = (t: Harness.Translate) => (t('language') === 'zh' ? 'zh' : 'en')

const ChatNode = ({ node, t }: { node: { data: News[] }; t: Harness.Translate }) => (
  <NewsRows news={node.data} harnessLanguage={languageOf(t)} />
)

export function apply(ctx: Harness.Context) {
  // The config can choose another language than the Harness's, so the page only asks which one that is.
  ctx.effect(() =>
    ctx.locale.register(LOCALE, { zh: { title: zh.title, language: 'zh' }, en: { title: en.title, language: 'en' } }),
  )
  ctx.effect(() => {
    const style = document.head.appendChild(document.createElement('style'))
    style.textContent = [diffView, page, charts, chat, rows, inbox, review, diff, goal, stats].join('\n')
    return () => style.remove()
  })
  ctx.effect(watchForRestarts)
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
  const Main = ({ t }: { t: Harness.Translate }) => <Page harnessLanguage={languageOf(t)} openSession={openSession} />
  const followLink = () => void (isOurs(location.hash) && ctx.layout.selectPanel(KEY))
  ctx.slots.inject('main', () => {
    const offs = [ctx.slots.register({ name: 'main', key: KEY, locale: LOCALE }, Main), onMove(followLink)]
    followLink()
    return () => offs.forEach(off => off())
  })
  // The panel does not wait for the chat, which a profile may lack.
  ctx.inject(['uiConversation'], scope => {
    scope.effect(() => scope.uiConversation.events.register(newsNode))
  })
  ctx.slots.inject('conversation.chat.node', () =>
    ctx.slots.register({ name: 'conversation.chat.node', key: NEWS_NODE, locale: LOCALE }, ChatNode),
  )
  ctx.slots.inject('sidebar.panellist', () =>
    ctx.slots.register(
      { name: 'sidebar.panellist', id: KEY, order: 60, label: () => translate('title'), locale: LOCALE },
      Entry,
    ),
  )
}
