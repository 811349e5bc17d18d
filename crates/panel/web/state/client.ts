// The server's routes. The paths are relative, so the Harness's login and any prefix of a proxy apply.

import type { Act, Answer, Cause, Failure, TicketTimeline, ViewParams } from '../api'

export const ROOT = 'api/concierge/panel'
const PATIENCE_MS = 30_000

/** The last two are found by the browser. */
export type Trouble = Pick<Failure, 'preset' | 'setup'> & { cause: Cause | 'offline' | 'logged-out'; message: string }
export type Outcome<T> = { value: T; trouble?: undefined } | { value?: undefined; trouble: Trouble }

async function request<T>(path: string, init?: RequestInit): Promise<Outcome<T>> {
  try {
    const response = await fetch(ROOT + path, { ...init, signal: AbortSignal.timeout(PATIENCE_MS) })
    if (response.ok) return { value: await response.json() }
    const failure: Partial<Failure> | null = await response.json().catch(() => null)
    if (failure?.error?.cause) return { trouble: { ...failure.error, preset: failure.preset, setup: failure.setup } }
    return { trouble: { cause: response.status === 401 ? 'logged-out' : 'offline', message: `HTTP ${response.status}` } }
  } catch (error) {
    return { trouble: { cause: 'offline', message: error instanceof Error ? error.message : String(error) } }
  }
}

export function readPanel(params: ViewParams) {
  const given = Object.entries(params).map(([name, value]) => [name, String(value)])
  return request<Answer>(`?${new URLSearchParams(given)}`)
}

export const readStory = (id: string) => request<TicketTimeline>(`/ticket?${new URLSearchParams({ id })}`)

export const perform = (act: Act) =>
  request<unknown>('/action', { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(act) })
