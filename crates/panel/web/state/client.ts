// The server's routes. The paths are relative, so the Harness's login and any prefix of a proxy apply.

import { type Wording, word } from '../../../app/plugin/shim/troubles.js'
import type {
  Act,
  Answer,
  Cause,
  Comparison,
  DecisionPage,
  Failure,
  Locale,
  NoteOrder,
  ProjectOrder,
  ProjectsView,
  ResultView,
  ScheduleChange,
  Stats,
  StatsBy,
  TicketAnswer,
  TriggerPage,
  ViewParams,
} from '../api'
import { STRINGS } from '../strings'
import { visible } from '../strings/format'

export const ROOT = 'api/concierge/panel'
const PATIENCE_MS = 30_000

/** The last two are found by the browser. */
export type Trouble = Pick<Failure, 'preset' | 'setup'> & { cause: Cause | 'offline' | 'logged-out'; message: string }
export type Outcome<T> = { value: T; trouble?: undefined } | { value?: undefined; trouble: Trouble }

let language: Locale | undefined

/** The engine words its reasons in this language from now on, so each key of `useLive` must name the language. */
export function askIn(locale: Locale) {
  language = locale
}

/** Only the shim's own failures have a `wording`. The engine's come in the language that was asked for. */
function troubleOf({ error, preset, setup }: Failure & { error: { wording?: Wording } }): Trouble {
  const message = error.wording ? word(STRINGS[language ?? 'en'].shim, error.wording) : error.message
  return { cause: error.cause, message, preset, setup }
}

/** A path is sent back to the server, so it stays as it is. */
const parse = <T>(text: string): T =>
  JSON.parse(text, (key, value: unknown) => (typeof value === 'string' && key !== 'path' ? visible(value) : value))

async function request<T>(path: string, init?: RequestInit, read: (text: string) => T = parse): Promise<Outcome<T>> {
  try {
    const lang = language ? `${path.includes('?') ? '&' : '?'}lang=${language}` : ''
    const response = await fetch(ROOT + path + lang, { signal: AbortSignal.timeout(PATIENCE_MS), ...init })
    if (response.ok) return { value: read(await response.text()) }
    // A proxy or the Harness may answer with JSON of its own.
    const failure: Failure | null = await response.json().catch(() => null)
    if (failure?.error?.cause) return { trouble: troubleOf(failure) }
    return {
      trouble: { cause: response.status === 401 ? 'logged-out' : 'offline', message: `HTTP ${response.status}` },
    }
  } catch (error) {
    return { trouble: { cause: 'offline', message: error instanceof Error ? error.message : String(error) } }
  }
}

const query = (params: object) =>
  `?${new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])))}`

export const readPanel = (params: ViewParams) => request<Answer>(query(params))

export const readTicket = (id: string) => request<TicketAnswer>(`/ticket${query({ id })}`)

export const readResult = (id: string) => request<ResultView>(`/result${query({ id })}`)

/** `name` is `diff`, `check`, `file/<path>` or `picture/<id>`. */
export const readPart = (id: string, name: string) => request(`/part${query({ id, name })}`, undefined, visible)

export const readComparison = (id: string, from: number, to: number) =>
  request<Comparison>(`/comparison${query({ id, from, to })}`)

export const partUrl = (id: string, name: string) => `${ROOT}/part${query({ id, name })}`

export const readTriggers = (source: string, q: string, page: number) =>
  request<TriggerPage>(`/triggers${query({ source, q, page })}`)

export const readDecisions = (q: string, page: number) => request<DecisionPage>(`/decisions${query({ q, page })}`)

export const readStats = (params: { since: string; by?: StatsBy; list: boolean }) =>
  request<Stats>(`/stats${query(params)}`)

export const readBoot = () => request<number>('/boot')

/** Large files take as long as they take. */
export const fileTicket = (body: FormData) =>
  request<{ id: string }>('/ask', { method: 'POST', headers: { 'x-concierge': 'form' }, body, signal: null })

const post = <T>(path: string, body: object) =>
  request<T>(path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) })

export const perform = (act: Act) => post('/action', act)

export const changeNotes = (order: NoteOrder) => post('/notes', order)

export const orderProjects = (order: ProjectOrder) => post<ProjectsView>('/projects', order)
export const changeSchedule = (change: ScheduleChange) => post('/schedule', change)
