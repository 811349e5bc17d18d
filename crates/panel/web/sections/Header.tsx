import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { Answer } from '../api'
import { ActionButton } from '../parts/Buttons'
import { storedRequest } from '../state/request'
import { useScene } from '../state/scene'
import { useKept } from '../state/stored'
import { spent } from '../strings/format'
import { NewTicket } from './NewTicket'

export function Header({ answer }: { answer?: Answer }) {
  const { t, canAct, say } = useScene()
  const [isWriting, setWriting] = useKept('writing', storedRequest().text !== '')
  const write = () => (canAct ? setWriting(!isWriting) : say({ text: t.readOnly(t.newTicket.ask), kind: 'advice' }))
  return (
    <header className="cg-header">
      <h1>{t.title}</h1>
      {answer && (
        <>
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
          {isWriting && (
            <NewTicket workload={answer.workload} limits={answer.fileLimits} close={() => setWriting(false)} />
          )}
        </>
      )}
    </header>
  )
}
