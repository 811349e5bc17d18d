// JSON-RPC 2.0, one message a line.

/** In bytes. The engine takes a little more. */
const LONGEST_FRAME = 16_000_000

/** An error that tells the engine what may follow. */
export class Fault extends Error {
  /** @type {Wire.FaultCodes['gone']} */ static GONE = 1
  /** @type {Wire.FaultCodes['not_yet']} */ static NOT_YET = 2

  /** @param {number} code @param {string} message */
  constructor(code, message) {
    super(message)
    this.code = code
  }
}

/** @template {{ [M in keyof Calls]: { params: unknown, answer: unknown } }} Calls */
export class Peer {
  /** @type {Map<number, PromiseWithResolvers<unknown>>} */ #pending = new Map()
  #lastId = 0
  #output
  #answer

  /**
   * @param {import('node:stream').Readable} input
   * @param {import('node:stream').Writable} output
   * @param {(method: string, params: unknown) => Promise<unknown>} answer
   */
  constructor(input, output, answer) {
    this.#output = output
    this.#answer = answer
    // A broken pipe means that the child is gone, which its `close` event deals with.
    output.on('error', () => {})
    // Not `readline`, which also breaks lines at U+2028, as users' text may hold it.
    let partial = ''
    input.setEncoding('utf8').on('data', (/** @type {string} */ chunk) => {
      const lines = chunk.split('\n')
      lines[0] = partial + lines[0]
      partial = lines.pop() ?? ''
      for (const line of lines) this.#receive(line).catch(error => console.error('dsh-concierge:', error))
    })
  }

  /**
   * @template {keyof Calls} M
   * @param {M} method @param {Calls[M]['params']} params @returns {Promise<Calls[M]['answer']>}
   */
  async call(method, params) {
    const [id, call] = [++this.#lastId, Promise.withResolvers()]
    this.#send({ id, method, params })
    this.#pending.set(id, call)
    return /** @type {Promise<Calls[M]['answer']>} */ (call.promise)
  }

  /** @template {keyof Calls} M @param {M} method @param {Calls[M]['params']} params */
  tell(method, params) {
    this.#send({ method, params })
  }

  /** @param {Error} error */
  fail(error) {
    for (const call of this.#pending.values()) call.reject(error)
    this.#pending.clear()
  }

  /** @param {object} message */
  #send(message) {
    const frame = { jsonrpc: '2.0', ...message }
    let line = JSON.stringify(frame)
    // Half a surrogate pair is valid in JavaScript and nowhere else. It shows as such an escape.
    if (line.includes('\\ud'))
      line = JSON.stringify(frame, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value))
    if (Buffer.byteLength(line) > LONGEST_FRAME)
      throw new Error(`the call is too large: the limit is ${LONGEST_FRAME} bytes`)
    // What is sent in one round of the event loop leaves in one write.
    if (!this.#output.writableCorked) {
      this.#output.cork()
      setImmediate(() => this.#output.uncork())
    }
    this.#output.write(`${line}\n`)
  }

  /** @param {string} line */
  async #receive(line) {
    const { id, method, params, result, error } = JSON.parse(line)
    if (method === undefined) {
      const call = this.#pending.get(id)
      this.#pending.delete(id)
      return error ? call?.reject(new Error(error.message)) : call?.resolve(result)
    }
    const reply = await this.#answer(method, params).then(
      value => ({ result: value ?? null }),
      cause => ({ error: { code: cause instanceof Fault ? cause.code : 0, message: String(cause?.message ?? cause) } }),
    )
    if (id !== undefined) this.#send({ id, ...reply })
  }
}
