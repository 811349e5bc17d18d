// What the shim itself has to say while no engine can. The page has these sentences in each of its languages.

const FROM_GIT = 'from its git repository, which builds one'

/** The English sentence for each code. */
export const TROUBLES = {
  /** @param {string} cause */
  engineEnded: cause => `the engine ended (${cause}) and will be started again`,
  engineNotRunning: () => 'dsh-concierge: the engine is not running; the reason is on the console of the Harness',
  engineStoppedInCall: () =>
    'dsh-concierge: the engine stopped during this call. It is restarting. Check whether the call took effect, and if not, make it again',
  /** @param {string} platform @param {string} others The platforms that have one, if any. */
  noEngineFor: (platform, others) =>
    `this package has no engine for ${platform}${others && `, only for ${others}`}. Install the plugin ${FROM_GIT}`,
  /** @param {string} name */
  engineNotInstalled: name =>
    `its engine, the optional dependency ${name}, is not installed. Remove the plugin and add it again, or install it ${FROM_GIT}`,
  /** @param {string} bytes */
  bodyTooLarge: bytes => `the limit is ${bytes} bytes`,
}

/** @typedef {{ code: keyof typeof TROUBLES, args: string[] }} Wording */

/** @param {Record<Wording['code'], (...args: string[]) => string>} sentences @param {Wording} wording */
export const word = (sentences, { code, args }) => sentences[code](...args)

/** An error in English, which the page can word again. */
export class Trouble extends Error {
  /** @param {Wording['code']} code @param {string[]} args */
  constructor(code, ...args) {
    super(word(TROUBLES, { code, args }))
    /** @type {Wording} */
    this.wording = { code, args }
  }
}
