// A restarted Harness cannot carry on with the page of the one before, and leaves it blank. A reload mends that.
// None of this is React's, since the blank page has no components.

import { readBoot } from './client'

const LOOK_AGAIN_MS = 2000

/** It is kept on the window, because a restarted Harness loads this script anew into the old page. */
const page = window as Window & { conciergeBoot?: number }

/** Where the panel was when it was last taken down, until it is known that no restart did that. */
let leftAt = ''

async function reloadIfRestarted() {
  const { value, trouble } = await readBoot()
  page.conciergeBoot ??= value
  if (page.conciergeBoot === undefined) return
  if (value === page.conciergeBoot) leftAt = ''
  else if (value !== undefined || trouble?.cause === 'logged-out') {
    history.replaceState(history.state, '', location.hash || leftAt)
    location.reload()
  }
}

export function notePanelLeft(hash: string) {
  leftAt = hash
  void reloadIfRestarted()
}

/** Watches on every view of the Harness, also in a hidden tab. Returns the function that ends the watch. */
export function watchForRestarts() {
  const look = () => void reloadIfRestarted()
  const beat = setInterval(look, LOOK_AGAIN_MS)
  document.addEventListener('visibilitychange', look)
  look()
  return () => {
    clearInterval(beat)
    document.removeEventListener('visibilitychange', look)
    // A restarted Harness unloads the plugin's script, and may fail before it has loaded the next.
    look()
  }
}
