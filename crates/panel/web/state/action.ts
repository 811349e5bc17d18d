// The operator's actions, one at a time, each followed by a word on what was done.

import { useRef, useState } from 'react'
import type { Act } from '../api'
import type { Strings } from '../strings/zh'
import { type Outcome, perform } from './client'

/** An action moves the rows, so the second half of a double click would hit the next row's button. */
const REST_MS = 600

export type Said = { text: string; isProblem?: boolean; undo?: Act }
/** `about` is a title. `sequel` says what the thing still waits for. */
export type Wording = { about?: string; undo?: Act; sequel?: () => Promise<string | undefined> }
export type Acting = ReturnType<typeof useActing>

export function useActing(t: Strings, canAct: boolean, refresh: () => void) {
  const [said, say] = useState<Said>()
  const [isBusy, setBusy] = useState(false)
  const isTaken = useRef(false)

  /** Resolves to the answer, if it was done. `ask` is what to tell the Router while the panel is read-only. */
  async function attempt<T>(ask: string, work: () => Promise<Outcome<T>>, done: () => Promise<Said>) {
    if (isTaken.current) return undefined
    if (!canAct) return void say({ text: t.readOnly(ask) })
    setBusy((isTaken.current = true))
    const { value, trouble } = await work()
    say(trouble ? { text: t.actionFailed + trouble.message, isProblem: true } : await done())
    refresh()
    setTimeout(() => setBusy((isTaken.current = false)), REST_MS)
    return value
  }

  async function act(action: Act, { about, undo, sequel }: Wording = {}) {
    const done = async () => ({
      text: [t.did[action.action](about ?? action.id ?? t.allWork), await sequel?.()].filter(Boolean).join(' '),
      undo,
    })
    return (await attempt(t.askFor[action.action](action.id ?? t.allWork), () => perform(action), done)) !== undefined
  }

  return { said, say, isBusy, attempt, act }
}
