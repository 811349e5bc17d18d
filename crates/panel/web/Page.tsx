// The page: it keeps the answer fresh, chooses the language, and shows whatever can be shown.

import { type KeyboardEvent, useEffect, useLayoutEffect, useRef, useState } from 'react'
import type { Answer, Language, TicketAnswer } from './api'
import { Board } from './Board'
import { moveInList, stepOf } from './inbox/keyboard'
import { usePlace } from './inbox/place'
import { isOnTour, moveOnFrom, stepFrom } from './inbox/tour'
import { Toast } from './parts/Toast'
import { TicketPage } from './review/TicketPage'
import { Footer } from './sections/Footer'
import { Header } from './sections/Header'
import { SetupNotices, TroubleNotice } from './sections/Troubles'
import { useActing } from './state/action'
import { useChanges } from './state/changes'
import { askIn, type Outcome, readPanel, readTicket } from './state/client'
import { allWaiting, tellCount } from './state/count'
import { configuredLanguage, rememberLanguage } from './state/language'
import { useLive } from './state/live'
import { HOME, useRoute } from './state/route'
import { SceneContext } from './state/scene'
import { asQuery, useSelection } from './state/selection'
import { STRINGS } from './strings'

export function Page({
  harnessLanguage,
  openSession,
}: {
  harnessLanguage: 'zh' | 'en'
  openSession(id: string): Promise<void>
}) {
  const [id, [selection, select], [version, refresh]] = [useRoute(), useSelection(), useChanges()]
  const [configured, setConfigured] = useState<Language>(configuredLanguage)
  const language = configured === 'auto' ? harnessLanguage : configured
  const t = STRINGS[language]
  // A layout effect runs before any part of the page asks the server.
  useLayoutEffect(() => askIn(language), [language])

  const key = id ? ['ticket', id, t.locale] : ['panel', selection, t.locale]
  const read = (): Promise<Outcome<Answer | TicketAnswer>> => (id ? readTicket(id) : readPanel(asQuery(selection)))
  const { value, trouble, isCurrent, isOfEarlierRead } = useLive(key, read, version)
  const answer = !id && value && 'kpi' in value ? value : undefined
  const ticket = value && 'ticket' in value && value.ticket.id === id ? value : undefined
  const [setup, preset] = [trouble?.setup ?? value?.setup, trouble?.preset ?? answer?.preset]
  useEffect(() => answer && tellCount(allWaiting(answer)), [answer])

  if (setup && setup.language !== configured) setConfigured(setup.language)
  useEffect(() => setup && rememberLanguage(setup.language), [setup])

  const [canAct, hasHosts] = [Boolean(setup?.actions), Boolean(answer?.hosts.length)]
  const acting = useActing(t, canAct, refresh, leaving => moveOnFrom(id, leaving))
  const { say } = acting
  const frame = useRef<HTMLElement>(null)
  useLayoutEffect(() => say(last => (last?.outlivesMove ? { ...last, outlivesMove: false } : undefined)), [id, say])
  const notePlace = usePlace(frame, id, answer !== undefined)
  const onKeyDown = (event: KeyboardEvent) => {
    if (!id) return moveInList(event)
    const step = stepOf(event)
    if (step && isOnTour(id)) void stepFrom(id, step)
  }

  const shown = answer ?? ticket
  return (
    <SceneContext.Provider
      value={{ ...acting, t, now: value?.generatedAt ?? Date.now(), version, canAct, hasHosts, refresh, openSession }}
    >
      <section
        className="cg-page"
        lang={t.locale}
        aria-label={t.title}
        aria-busy={!isCurrent}
        tabIndex={-1}
        ref={frame}
        onScroll={notePlace}
        onKeyDown={onKeyDown}
      >
        <div className="cg-content">
          {id ? (
            <a className="cg-link" href={HOME}>
              ← {t.title}
            </a>
          ) : (
            <Header answer={answer} />
          )}
          {trouble && isCurrent && <TroubleNotice trouble={trouble} logs={setup?.logs} staleAt={shown?.generatedAt} />}
          {!id && <SetupNotices warnings={setup?.warnings ?? []} conflict={preset?.conflict} />}
          {answer && (
            <Board
              answer={answer}
              selection={selection}
              select={select}
              isStale={Boolean(trouble)}
              isOfOtherList={isOfEarlierRead}
            />
          )}
          {ticket && <TicketPage key={id} page={ticket} />}
          {!shown && !trouble && (
            <p className="cg-empty" role="status">
              {t.loading}
            </p>
          )}
          {setup && <Footer setup={setup} />}
        </div>
        <Toast />
      </section>
    </SceneContext.Provider>
  )
}
