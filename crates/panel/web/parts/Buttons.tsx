import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { PanelAction } from '../api'
import { useAction } from '../state/action'
import { useScene } from '../state/scene'

/** Actions that take one click. There are none while the panel is read-only. */
export function Buttons({ id, actions }: { id?: string; actions: PanelAction[] }) {
  const { t, canAct } = useScene()
  const { act, isBusy, problem } = useAction()
  if (!canAct) return null
  return (
    <div className="cg-actions">
      {actions.map(action => (
        <Button key={action} variant="outline" size="sm" disabled={isBusy} onClick={() => act({ action, id })}>{t.action[action]}</Button>
      ))}
      {problem && <p className="cg-problem" role="alert">{problem}</p>}
    </div>
  )
}
