// Time passing, for what changes without a word from the engine, such as the log of a running check.

import { useEffect, useState } from 'react'

const BEAT_MS = 2000

/** A number that rises steadily while `isOn`. */
export function useBeat(isOn: boolean) {
  const [beat, setBeat] = useState(0)
  useEffect(() => {
    if (!isOn) return undefined
    const timer = setInterval(() => setBeat(last => last + 1), BEAT_MS)
    return () => clearInterval(timer)
  }, [isOn])
  return beat
}
