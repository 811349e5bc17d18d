// Moving through the list by keyboard.

import type { KeyboardEvent } from 'react'

const LETTERS: Record<string, number> = { j: 1, k: -1 }
const ARROWS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 }

const itemAround = (target: EventTarget) => (target as Element).closest<HTMLElement>('[data-item]')

export const itemsIn = (within: Element | null) => [...(within?.querySelectorAll<HTMLElement>('[data-item]') ?? [])]

export const itemNamed = (within: Element | null, name?: string) =>
  itemsIn(within).find(item => item.dataset.item === name)

export const nameAround = (target: EventTarget) => itemAround(target)?.dataset.item

/** 1 for a key that means the next item, and -1 for the previous. Outside the list, the arrows scroll as usual. */
export function stepOf({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent): number | undefined {
  if (ctrlKey || metaKey || altKey || (target as Element).closest('input, textarea, select')) return undefined
  return LETTERS[key] ?? (itemAround(target) ? ARROWS[key] : undefined)
}

export function moveInList(event: KeyboardEvent) {
  const [step, current] = [stepOf(event), itemAround(event.target)]
  if (event.key === 'Enter' && current === event.target) return current.querySelector<HTMLElement>('h3 a')?.click()
  if (!step) return
  event.preventDefault()
  const items = itemsIn(event.currentTarget)
  items[current ? items.indexOf(current) + step : 0]?.focus()
}
