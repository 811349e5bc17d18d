// Performing one of the operator's actions.

import { useState } from 'react'
import type { Act } from '../api'
import { perform } from './client'
import { useScene } from './scene'

export function useAction() {
  const { t, refresh } = useScene()
  const [isBusy, setBusy] = useState(false)
  const [problem, setProblem] = useState<string>()
  /** Resolves to whether it was done. */
  const act = async (action: Act) => {
    setBusy(true)
    const { trouble } = await perform(action)
    setBusy(false)
    setProblem(trouble && t.actionFailed + trouble.message)
    refresh()
    return !trouble
  }
  return { act, isBusy, problem }
}
