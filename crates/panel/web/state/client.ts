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
  Place,
  ProjectOrder,
  ProjectsView,
  ResultView,
  ScheduleChange,
  Stats,
  StatsBy,
  TicketAnswer,
  TriggerPage,
  Undo,
  ViewParams,
} from '../api'
import { STRINGS } from '../strings'
import { visible } from '../strings/format'
import { upload } from './upload'

export const ROOT = 'api/concierge/panel'
const PATIENCE_MS = 30_000

export type Trouble = Pick<Failure, 'preset' | 'setup'> & {
  /** The last two are found by the browser. */
  cause: Cause | 'offline' | 'logged-out'
  message: string
  /** Whether the request may have taken effect all the same. */
  isUncertain: boolean
  isUnknownTicket?: boolean
}
/** The answer to an action. `repeat` is set if its key had taken effect before. */
export type Done = { repeat?: true; undo?: Undo }
export type Outcome<T> = { value: T; trouble?: undefined } | { value?: undefined; trouble: Trouble }

let language: Locale | undefined

/** The engine words its reasons in this language from now on, so each key of `useLive` must name the language. */
export function askIn(locale: Locale) {
  language = locale
}

/** Only the shim's own failures have a `wording`. The engine's come in the language that was asked for. */
function troubleOf({ error, preset, setup }: Failure & { error: { wording?: Wording } }, status: number): Trouble {
  const message = error.wording ? word(STRINGS[language ?? 'en'].shim, error.wording) : error.message
  const isUncertain = error.cause === 'failed' || error.wording?.code === 'engineStoppedInCall'
  return { cause: error.cause, message, preset, setup, isUncertain, isUnknownTicket: status === 404 }
}

/** A path is sent back to the server, so it stays as it is. */
const parse = <T>(text: string): T =>
  JSON.parse(text, (key, value: unknown) => (typeof value === 'string' && key !== 'path' ? visible(value) : value))

async function request<T>(
  path: string,
  init?: RequestInit,
  read: (text: string) => T = parse,
  send: (url: string, init: RequestInit) => Promise<Response> = fetch,
): Promise<Outcome<T>> {
  try {
    const lang = language ? `${path.includes('?') ? '&' : '?'}lang=${language}` : ''
    const response = await send(ROOT + path + lang, { signal: AbortSignal.timeout(PATIENCE_MS), ...init })
    if (response.ok) return { value: read(await response.text()) }
    // A proxy or the Harness may answer with JSON of its own.
    const failure: Failure | null = await response.json().catch(() => null)
    if (failure?.error?.cause) return { trouble: troubleOf(failure, response.status) }
    const cause = response.status === 401 ? 'logged-out' : 'offline'
    return { trouble: { cause, message: `HTTP ${response.status}`, isUncertain: response.status >= 500 } }
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error)
    return { trouble: { cause: 'offline', message, isUncertain: true } }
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

export const readTriggers = (source: string, q: string, from?: Place) =>
  request<TriggerPage>(`/triggers${query({ source, q, ...from })}`)

export const readDecisions = (q: string, page?: number) => request<DecisionPage>(`/decisions${query({ q, page })}`)

export const readStats = (params: { since: string; by?: StatsBy; list: boolean }) =>
  request<Stats>(`/stats${query(params)}`)

export const readBoot = () => request<number>('/boot')

export const readCount = () => request<number>('/count')

/** Large files take as long as they take. `progress` is told the share that has been sent. */
export const fileTicket = (body: FormData, key: string, progress: (share: number) => void) =>
  request<Done & { id: string }>(`/ask${query({ key })}`, undefined, parse, url => upload(url, body, progress))

const post = <T = Done>(path: string, body: object, key?: string) =>
  request<T>(key ? path + query({ key }) : path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  })

export const perform = (act: Act, key: string) => post('/action', act, key)

export const takeBack = (undo: Undo, key: string) => post('/undo', undo, key)

export const readUndoable = (undo: Undo) => post<boolean>('/undoable', undo)

export const changeNotes = (order: NoteOrder, key: string) => post('/notes', order, key)

export const orderProjects = (order: ProjectOrder, key?: string) => post<ProjectsView & Done>('/projects', order, key)

export const changeSchedule = (change: ScheduleChange, key: string) => post('/schedule', change, key)
