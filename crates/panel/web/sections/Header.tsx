import { Button, SegmentedControl } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { Answer, Range } from '../api'
import { ActionButton } from '../parts/Buttons'
import { useScene } from '../state/scene'
import type { Select } from '../state/selection'
import { spent } from '../strings/format'
import { NewTicket } from './NewTicket'

const RANGES: Range[] = ['today', '7d', 'all']

export function Header({ answer, select }: { answer?: Answer; select: Select }) {
  const { t, canAct, say } = useScene()
  const [isWriting, setWriting] = useState(false)
  const write = () => (canAct ? setWriting(!isWriting) : say({ text: t.readOnly(t.newTicket.ask) }))
  const options = RANGES.map(value => ({ value, label: t.range[value] }))
  return (
    <header className="cg-header">
      <h1>{t.title}</h1>
      {answer && (
        <>
          {/* It names the range of the figures that are shown. A search has all time, and a request may fail. */}
          <SegmentedControl
            id="cg-range"
            label={t.header.range}
            value={answer.range}
            options={options}
            onChange={next => select({ range: next, q: '' })}
          />
          <div className="cg-actions">
            {!answer.paused && <ActionButton action="pause" label={t.pauseAll} />}
            <Button variant="primary" size="sm" aria-expanded={isWriting} onClick={write}>
              {t.newTicket.title}
            </Button>
          </div>
          <p className="cg-facts">
            <span>
              {t.kpi.running} {answer.kpi.running}/{answer.kpi.slotLimit}
            </span>
            <span>{t.header.policy(answer.policy.revision)}</span>
            <span>{answer.preset.registered ? t.header.presetReady : t.header.presetMissing}</span>
            <span>{t.header.today(spent(t, answer.tokensToday, answer.costToday))}</span>
          </p>
          {isWriting && <NewTicket workload={answer.workload} close={() => setWriting(false)} />}
        </>
      )}
    </header>
  )
}
