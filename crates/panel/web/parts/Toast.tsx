// The word on the latest action. It goes before it can stop being true.

import { Button, IconCloseOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect } from 'react'
import type { Said } from '../state/action'
import { readUndoable } from '../state/client'
import { useScene } from '../state/scene'
import { Prose } from './Prose'

const SHOWN_MS = 10_000

/** What the engine can take back is shown for as long as it can. Other news of success is shown for a moment. */
function useExpiry(said: Said) {
  const { say, version } = useScene()
  const record = said.undo && 'record' in said.undo ? said.undo.record : undefined
  useEffect(() => {
    if (!record) return
    void readUndoable(record).then(({ value }) => value === false && say(last => (last === said ? undefined : last)))
  }, [record, said, say, version])
  useEffect(() => {
    if (record || said.kind !== 'done') return undefined
    const timer = setTimeout(() => say(undefined), SHOWN_MS)
    return () => clearTimeout(timer)
  }, [record, said, say])
}

function Word({ said }: { said: Said }) {
  const { t, say, undo, isBusy } = useScene()
  const how = said.undo
  useExpiry(said)
  return (
    <div className="cg-toast" data-problem={said.kind === 'problem'}>
      <Prose>{said.text}</Prose>
      {how && (
        <Button variant="outline" size="sm" aria-disabled={isBusy} onClick={() => undo(how)}>
          {t.undo}
        </Button>
      )}
      <Button size="sm" aria-label={t.closeToast} onClick={() => say(undefined)}>
        <IconCloseOutlineRegular size={14} />
      </Button>
    </div>
  )
}

export function Toast() {
  const { said } = useScene()
  return (
    <div className="cg-toast-place" role="status">
      {said && <Word said={said} />}
    </div>
  )
}
