// What a Session's log says, folded into the few facts that the engine asks for.

import { hash } from 'node:crypto'

/** The `source.kind` of our messages. */
export const OURS = 'concierge'
/** That of a notice which only the chat shows. */
export const POSTED = 'concierge-posted'
/** That of the list which tells the model of those. */
export const DIGEST = 'concierge-digest'
const TICKETS_IN_DIGEST = 20

/** @param {Wire.Tokens} tokens @param {Harness.Usage | undefined} usage */
export function addUsage(tokens, usage) {
  tokens.input += (usage?.inputTokens ?? 0) + (usage?.cacheWriteTokens ?? 0)
  tokens.output += usage?.outputTokens ?? 0
  tokens.cacheRead += usage?.cacheReadTokens ?? 0
}

/** Compaction calls the model too. @param {Harness.Event} event */
export const isModelCall = event => event.type === 'assistant/message' || event.type === 'compaction/summary'

/** @param {Harness.Block} block @returns {block is Harness.Attached} */
const isAttached = block => block.type === 'file' || block.type === 'image'

export class Trail {
  /** The ids of our messages that the model has seen. @type {Set<string>} */
  read = new Set()
  /** The ids of the messages that were only posted in the chat. @type {Set<string>} */
  posted = new Set()
  /** The notices posted since the last digest: how many, and the state of each of the latest Tickets. */
  untold = { count: 0, latest: /** @type {Map<string, string>} */ (new Map()) }
  /** @type {string | null} */ lastRead = null
  /** The worker's or reviewer's Session for which our messages were meant. A fork inherits it. @type {string | undefined} */
  worker
  /** The data of the latest `turn/end` since `lastRead`. @type {Wire.TurnEnd | null} */
  ended = null
  answered = false
  operatorTurn = false
  /** What the operator has attached, oldest first. @type {Harness.Attached[]} */
  attached = []
  /** How many of those came with messages that are dealt with. A turn that fails leaves its own for the next. */
  passed = 0
  /** The number of the latest turn. */
  turn = 0
  /** Tool results other than those of reports. */
  work = 0
  /** How many times running the latest call has had the same result. */
  repeats = 0
  /** Calls with no result yet. @type {Map<string, { name: string, call: string, rides: boolean }>} */
  calls = new Map()
  tokens = { input: 0, output: 0, cacheRead: 0 }
  /** Model calls since the last message from the operator or from us. */
  modelCalls = 0
  /** The one that gave the latest answer, as `provider/model`. @type {string | null} */
  model = null
  /** How many events have been folded. */
  length = 0
  #last = { call: '', result: '' }
  #lastReport = ''
  #hasWorkedSinceReport = false
  #reportTools

  /** @param {readonly string[]} reportTools */
  constructor(reportTools) {
    this.#reportTools = reportTools
  }

  /** @param {readonly Harness.Event[]} events @param {number} inherited Events copied from a parent cost nothing again. */
  extend(events, inherited) {
    for (const event of events) this.#fold(event, this.length++ >= inherited)
    return this
  }

  /** @param {Harness.Event} event @param {boolean} isOwn */
  #fold(event, isOwn) {
    const { type, data } = event
    if (type === 'turn/start') {
      this.operatorTurn = false
      this.turn = data.turn
    } else if (type === 'user/message' && data.source.kind === OURS) {
      this.read.add(data.id)
      this.lastRead = data.id
      this.worker = data.source.worker ?? this.worker
      this.ended = null
      this.answered = false
      this.modelCalls = 0
    } else if (type === 'agent/inbox/spliced') {
      data.inserted.filter(({ source }) => source.kind === POSTED).forEach(message => this.#foldPost(message))
    } else if (type === 'user/message' && data.source.kind === DIGEST) {
      this.untold = { count: 0, latest: new Map() }
    } else if (type === 'user/message') {
      if (data.source.kind === 'user') this.modelCalls = 0
      this.operatorTurn ||= data.source.kind === 'user'
      if (data.source.kind === 'user') this.attached.push(...data.content.filter(isAttached))
    } else if (isModelCall(event) && isOwn) {
      addUsage(this.tokens, event.data.usage)
      this.modelCalls++
      const by = event.type === 'assistant/message' ? event.data.message?.source : event.data
      if (by?.provider && by.model) this.model = `${by.provider}/${by.model}`
    } else if (type === 'tool/call') {
      this.#foldCall(data)
    } else if (type === 'tool/result') {
      this.#foldResult(data.message)
    } else if (type === 'turn/end') {
      this.calls.clear()
      this.ended = data
      if (!['error', 'interrupted'].includes(data.reason.kind)) this.passed = this.attached.length
      this.answered ||= data.reason.kind === 'completed'
    }
  }

  /** @param {Harness.Message} message */
  #foldPost({ id, content: [block] }) {
    this.posted.add(id)
    const message = JSON.parse(block?.type === 'text' ? block.text : '{}')
    const { latest } = this.untold
    for (const { ticket_id: ticket, state, kind } of [...(message.earlier ?? []), ...(message.notices ?? [message])]) {
      if (!ticket) continue
      this.untold.count++
      latest.delete(ticket)
      latest.set(ticket, state ?? kind)
    }
    for (const ticket of [...latest.keys()].slice(0, -TICKETS_IN_DIGEST)) latest.delete(ticket)
  }

  /** @param {{ callId: string, name: string, arguments: string }} data */
  #foldCall({ callId, name, arguments: written }) {
    const [call, isReport] = [hash('sha1', name + written), this.#reportTools.includes(name)]
    // Workers send progress beside their other calls. The same report again must not hide that those go in a circle.
    const rides = isReport && call === this.#lastReport && this.#hasWorkedSinceReport
    if (isReport) this.#lastReport = call
    this.#hasWorkedSinceReport = !isReport
    if (call !== this.#last.call && !rides) this.repeats = 0
    this.calls.set(callId, { name, call, rides })
  }

  /** @param {{ toolCallId: string, content: unknown }} message */
  #foldResult({ toolCallId, content }) {
    const { name = '', call = '', rides = false } = this.calls.get(toolCallId) ?? {}
    this.calls.delete(toolCallId)
    if (rides) return
    const isReport = this.#reportTools.includes(name)
    // A report's result holds the free slots, which say nothing about the worker.
    const result = isReport ? '' : hash('sha1', JSON.stringify(content ?? null))
    if (!isReport) this.work++
    this.repeats = call === this.#last.call && result === this.#last.result ? this.repeats + 1 : 1
    this.#last = { call, result }
  }
}
