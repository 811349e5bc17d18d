// One step's own diff, on its goal's page.

import { useEffect, useRef } from 'react'
import { Told } from '../parts/Prose'
import { Changes } from '../review/diff/Changes'
import { readResult } from '../state/client'
import { useLive } from '../state/live'
import { useScene } from '../state/scene'

export function StepChanges({ ticket, title }: { ticket: string; title: string }) {
  const { t } = useScene()
  const { value: result, trouble } = useLive(['result', ticket, t.locale], () => readResult(ticket), '')
  const section = useRef<HTMLElement>(null)
  // Under a long plan it would open out of sight.
  useEffect(() => section.current?.focus(), [])
  return (
    <section className="cg-part" ref={section} tabIndex={-1} aria-label={t.goal.changesOf(title)}>
      <h3>{t.goal.changesOf(title)}</h3>
      {trouble && <Told className="cg-problem">{trouble.message}</Told>}
      {result?.changes ? (
        <Changes ticket={ticket} changes={result.changes} comments={[]} sent={[]} />
      ) : (
        !trouble && <p className="cg-quiet">{result ? t.goal.noChanges : t.loading}</p>
      )}
    </section>
  )
}
