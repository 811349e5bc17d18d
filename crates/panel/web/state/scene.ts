// What every part of the page may need.

import { createContext, useContext } from 'react'
import { type Strings, zh } from '../strings/zh'

export type Scene = {
  t: Strings
  /** The server's time at its last answer, so that a browser with a wrong clock still tells the right age. */
  now: number
  version: number
  canAct: boolean
  hasHosts: boolean
  refresh(): void
  /** Rejects if the Harness no longer has it. */
  openSession(id: string): Promise<void>
}

export const SceneContext = createContext<Scene>({ t: zh, now: 0, version: 0, canAct: false, hasHosts: false, refresh() {}, async openSession() {} })

export const useScene = () => useContext(SceneContext)
