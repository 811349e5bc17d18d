// The word on the latest action.

import { Button, IconCloseOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives'
import { useScene } from '../state/scene'
import { Prose } from './Prose'

export function Toast() {
  const { t, said, say, act, isBusy } = useScene()
  const undo = said?.undo
  return (
    <div className="cg-toast-place" role="status">
      {said && (
        <div className="cg-toast" data-problem={said.isProblem}>
          <Prose>{said.text}</Prose>
          {undo && (
            <Button variant="outline" size="sm" aria-disabled={isBusy} onClick={() => act(undo)}>
              {t.undo}
            </Button>
          )}
          <Button size="sm" aria-label={t.closeToast} onClick={() => say(undefined)}>
            <IconCloseOutlineRegular size={14} />
          </Button>
        </div>
      )}
    </div>
  )
}
