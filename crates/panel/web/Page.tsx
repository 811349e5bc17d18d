// The page: it keeps the answer fresh, chooses the language, and shows whatever can be shown.

import { useCallback, useEffect } from 'react'
import type { Language } from './api'
import { Board } from './Board'
import { Footer } from './sections/Footer'
import { Header } from './sections/Header'
import { SetupNotices, TroubleNotice } from './sections/Troubles'
import { useChanges } from './state/changes'
import { readPanel } from './state/client'
import { useLive } from './state/live'
import { SceneContext } from './state/scene'
import { useSelection } from './state/selection'
import { recall, remember } from './state/stored'
import { en } from './strings/en'
import { zh } from './strings/zh'

const isLanguage = (value: unknown): value is Language => value === 'auto' || value === 'zh' || value === 'en'

export function Page({ harnessLanguage, openSession }: { harnessLanguage: 'zh' | 'en'; openSession(id: string): Promise<void> }) {
  const [selection, select] = useSelection()
  const [version, refresh] = useChanges()
  const { value: answer, trouble, isCurrent } = useLive(useCallback(() => readPanel(selection), [selection]), version)
  const [setup, preset] = [trouble?.setup ?? answer?.setup, trouble?.preset ?? answer?.preset]

  // An engine that is down cannot say which language was configured.
  useEffect(() => setup && remember('language', setup.language), [setup])
  const configured = setup?.language ?? recall('language', isLanguage) ?? 'auto'
  const t = { zh, en }[configured === 'auto' ? harnessLanguage : configured]

  const [canAct, hasHosts] = [Boolean(setup?.actions), Boolean(answer?.hosts.length)]
  return (
    <SceneContext.Provider value={{ t, now: answer?.generatedAt ?? Date.now(), version, canAct, hasHosts, refresh, openSession }}>
      <section className="cg-page" lang={t.locale} aria-label={t.title} aria-busy={!isCurrent}>
        <div className="cg-content">
          <Header answer={answer} range={selection.range} select={select} />
          {trouble && <TroubleNotice trouble={trouble} logs={setup?.logs} staleAt={answer?.generatedAt} />}
          <SetupNotices warnings={setup?.warnings ?? []} conflict={preset?.conflict} />
          {answer && <Board answer={answer} selection={selection} select={select} isStale={Boolean(trouble)} />}
          {!answer && !trouble && <p className="cg-empty" role="status">{t.loading}</p>}
          {setup && <Footer setup={setup} />}
        </div>
      </section>
    </SceneContext.Provider>
  )
}
