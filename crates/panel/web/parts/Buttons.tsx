import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { PanelAction } from '../api'
import type { Wording } from '../state/action'
import { useScene } from '../state/scene'

type Props = Pick<Wording, 'about' | 'sequel'> & { id?: string }

/** An action that takes one click. While the panel is read-only, it says how else to do it. */
export function ActionButton({
  action,
  id,
  label,
  text,
  ...wording
}: Props & { action: PanelAction; label?: string; text?: string }) {
  const { t, act, isBusy } = useScene()
  const onClick = () => act({ action, id, text }, wording)
  // A disabled button would drop the keyboard's focus.
  return (
    <Button variant={action === 'land' ? 'primary' : 'outline'} size="sm" aria-disabled={isBusy} onClick={onClick}>
      {label ?? t.action[action]}
    </Button>
  )
}

/** An action that cannot be undone, and so takes a second click. */
export function ConfirmedButton({ action, id, about }: { action: 'cancel' | 'skip'; id: string; about: string }) {
  const { t, act, canAct, isBusy } = useScene()
  const [isAsking, setAsking] = useState(false)
  const click = async () =>
    canAct && !isAsking ? setAsking(true) : setAsking(!(await act({ action, id }, { about })) && canAct)
  const question = action === 'cancel' ? t.confirmCancel : t.goal.confirmSkip
  return (
    <Button
      variant="outline"
      size="sm"
      aria-disabled={isBusy}
      onClick={event => event.detail < 2 && click()}
      onBlur={() => setAsking(false)}
    >
      {isAsking ? question : t.action[action]}
    </Button>
  )
}

/** For a row, which has no room for actions that cannot be taken. */
export function Buttons({ actions, ...props }: Props & { actions: PanelAction[] }) {
  const { canAct } = useScene()
  return (
    canAct && (
      <div className="cg-actions">
        {actions.map(action => (
          <ActionButton key={action} action={action} {...props} />
        ))}
      </div>
    )
  )
}
