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

type Confirming = {
  label: string
  question: string
  /** Whether the first click acts too. */
  isSure?: boolean
  /** Resolves to whether it goes on asking. */
  act(): Promise<boolean> | void
}

/** For what cannot be undone, and so takes a second click. */
export function TwoClickButton({ label, question, isSure, act }: Confirming) {
  const { isBusy } = useScene()
  const [isAsking, setAsking] = useState(false)
  const click = async () => setAsking(isAsking || isSure ? ((await act()) ?? false) : true)
  return (
    <Button
      variant="outline"
      size="sm"
      aria-disabled={isBusy}
      onClick={event => event.detail < 2 && click()}
      onBlur={() => setAsking(false)}
    >
      {isAsking ? question : label}
    </Button>
  )
}

export function ConfirmedButton({ action, id, about }: { action: 'cancel' | 'skip'; id: string; about: string }) {
  const { t, act, canAct } = useScene()
  return (
    <TwoClickButton
      label={t.action[action]}
      question={action === 'cancel' ? t.confirmCancel : t.goal.confirmSkip}
      isSure={!canAct}
      act={async () => !(await act({ action, id }, { about })) && canAct}
    />
  )
}

export function FormButtons({ save, close }: { save: string; close(): void }) {
  const { t, isBusy } = useScene()
  return (
    <div className="cg-actions">
      <Button type="submit" variant="primary" size="sm" aria-disabled={isBusy}>
        {save}
      </Button>
      <Button size="sm" onClick={close}>
        {t.answer.back}
      </Button>
    </div>
  )
}

type Editing = { words: { edit: string; remove: string }; edit(): void; remove(): void }

export function EditButtons({ words, edit, remove }: Editing) {
  const { isBusy } = useScene()
  return (
    <div className="cg-actions">
      <Button variant="outline" size="sm" onClick={edit}>
        {words.edit}
      </Button>
      <Button variant="outline" size="sm" aria-disabled={isBusy} onClick={remove}>
        {words.remove}
      </Button>
    </div>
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
