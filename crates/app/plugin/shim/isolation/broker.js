// The process that holds one sandbox open. Its other half is `broker.rs` in the sandbox adapter.

import { spawn } from 'node:child_process'
import { binary } from '../binary.js'
import { environmentOfChildren } from '../engine.js'
import { Peer } from '../peer.js'

/** @typedef {{ environment: Record<string, string | undefined>, program?: string }} Launch */
/** @typedef {{ words: string | null, reached: Wire.Grant[], denied: Wire.Denial[] }} Outcome */
/**
 * @typedef {{
 *   set: { params: Wire.Sandbox, answer: void },
 *   launch: { params: { runner: string[], also: string[] }, answer: Launch },
 *   check_file: { params: string, answer: Outcome },
 *   check_fetch: { params: string, answer: Outcome },
 *   refuse_tool: { params: string, answer: Outcome },
 *   take: { params: { failure: string | null }, answer: Outcome },
 * }} Calls
 */

export class Broker {
  isAlive = true
  /** @type {Peer<Calls>} */ peer
  #input

  /** @param {string[]} runner The Harness's, with its options. */
  constructor(runner) {
    const env = { ...environmentOfChildren(), PWD: process.cwd() }
    const child = spawn(binary(), ['sandbox-broker', ...runner], {
      env,
      stdio: ['pipe', 'pipe', 'inherit'],
      windowsHide: true,
    })
    this.peer = new Peer(child.stdout, child.stdin, async () => {})
    this.#input = child.stdin
    const ended = () => {
      this.isAlive = false
      this.peer.fail(new Error('the sandbox ended during this call. Make the call again'))
    }
    child.on('error', ended).on('close', ended)
  }

  close() {
    this.isAlive = false
    this.#input.end()
  }
}
