// What the browser remembers. Storage may be switched off or hold anything, and the page works all the same.

import { useState } from 'react'

export function recall<T>(name: string, isValid: (value: unknown) => value is T): T | undefined {
  try {
    const value: unknown = JSON.parse(localStorage.getItem(`dsh-concierge:${name}`) ?? 'null')
    return isValid(value) ? value : undefined
  } catch {
    return undefined
  }
}

export function remember(name: string, value: unknown) {
  try {
    if (value === undefined) localStorage.removeItem(`dsh-concierge:${name}`)
    else localStorage.setItem(`dsh-concierge:${name}`, JSON.stringify(value))
  } catch {
    // It then lasts as long as the page.
  }
}

/** Calls back when another tab has changed what is remembered under that name. Returns what ends the calls. */
export function onRemembered(name: string, changed: () => void) {
  const listen = ({ key }: StorageEvent) => key === `dsh-concierge:${name}` && changed()
  addEventListener('storage', listen)
  return () => removeEventListener('storage', listen)
}

const kept = new Map<string, unknown>()

/** State that outlives a visit to another view of the Harness, but not a reload. */
export function useKept<T>(name: string, initial: T) {
  const [value, setValue] = useState(() => (kept.get(name) as T | undefined) ?? initial)
  const keep = (next: T) => {
    kept.set(name, next)
    setValue(next)
  }
  return [value, keep] as const
}
