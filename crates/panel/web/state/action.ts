// The operator's actions, one at a time, each followed by a word on what was done.

import { writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef, useState } from 'react'
import type { Act, Undo } from '../api'
import type { Strings } from '../strings/zh'
import { type Done, type Outcome, perform, takeBack, type Trouble } from './client'
import { type Intent, keyFor, settle } from './keys'

/** An action moves the rows, so the second half of a double click would hit the next row's button. */
const REST_MS = 600

export type Said = {
  text: string
  kind: 'done' | 'advice' | 'problem'
  /** The engine's record of what it did, or else an action that does the opposite. */
  undo?: { record: Undo } | { opposite: Act }
  /** Whether it stays for the next page, to which the action itself leads. */
  outlivesMove?: boolean
}
/** `about` is a title. `undo` is for what the engine cannot take back. `sequel` says what the thing still waits for. */
export type Wording = { about?: string; undo?: Act; sequel?: () => Promise<string | undefined> }
export type Acting = ReturnType<typeof useActing>

type Attempt<T> = Intent & {
  /** What to tell the Router while the panel is read-only, and the operator's own words that go with that. */
  ask: string
  words?: string
  work(key: string): Promise<Outcome<T>>
  /** The sentence for when it is done. */
  did(): string | Promise<string>
  opposite?: Act
}

async function referToRouter(t: Strings, ask: string, words?: string) {
  if (!words) return t.readOnly(ask)
  const message = `${ask}\n\n${words}`
  return (await writeClipboard(message)) ? t.acting.copied : t.readOnly(message)
}

const inWords = (t: Strings, { isUncertain, message }: Trouble) =>
  isUncertain ? t.acting.unknown(message) : t.actionFailed + message

/** `moveOn` is called after each action that was done. It calls `leaving` before it opens another page. */
export function useActing(
  t: Strings,
  canAct: boolean,
  refresh: () => void,
  moveOn: (leaving: () => void) => Promise<void>,
) {
  const [said, say] = useState<Said>()
  const [isBusy, setBusy] = useState(false)
  const isTaken = useRef(false)
  const keepWord = () => say(last => last && { ...last, outlivesMove: true })

  /** Resolves to the answer, if it was done. */
  async function attempt<T extends Done>({ ask, words, work, did, opposite, ...intent }: Attempt<T>) {
    if (isTaken.current) return undefined
    if (!canAct) return void say({ text: await referToRouter(t, ask, words), kind: 'advice' })
    setBusy((isTaken.current = true))
    const { value, trouble } = await work(keyFor(intent))
    if (trouble) say({ text: inWords(t, trouble), kind: 'problem' })
    else {
      settle(intent)
      const undo = value.undo ? { record: value.undo } : opposite && { opposite }
      say({ text: value.repeat ? t.acting.repeat : await did(), kind: 'done', undo })
      await moveOn(keepWord)
    }
    refresh()
    setTimeout(() => setBusy((isTaken.current = false)), REST_MS)
    return value
  }

  async function act(action: Act, { about, undo, sequel }: Wording = {}) {
    const subject = action.id ?? t.allWork
    const done = await attempt({
      subject: action.id ?? '',
      content: action,
      ask: t.askFor[action.action](subject),
      words: action.text,
      work: key => perform(action, key),
      did: async () => [t.did[action.action](about ?? subject), await sequel?.()].filter(Boolean).join(' '),
      opposite: undo,
    })
    return done !== undefined
  }

  const undo = (how: NonNullable<Said['undo']>) =>
    attempt({
      subject: 'undo',
      content: how,
      ask: t.undo,
      work: key => ('record' in how ? takeBack(how.record, key) : perform(how.opposite, key)),
      did: () => t.acting.undone,
    })

  return { said, say, keepWord, isBusy, attempt, act, undo }
}
