// A part of a result, and text as it is.

import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import { Told } from '../parts/Prose'
import { readPart } from '../state/client'
import { useLive } from '../state/live'
import { useScene } from '../state/scene'

/** A browser takes seconds to lay out megabytes. */
const AT_A_TIME = 200_000

/** A terminal's colours. */
// oxlint-disable-next-line no-control-regex
const ESCAPES = /\u001b\[[0-9;?]*[a-zA-Z]/g

export const withoutColours = (output: string) => output.replaceAll(ESCAPES, '')

/** It is read again when `moment` changes. What was read for another `revision` is never shown. */
export function Loaded({
  ticket,
  name,
  revision,
  moment,
  children,
}: {
  ticket: string
  name: string
  revision?: string
  moment: string
  children(text: string): ReactNode
}) {
  const { t } = useScene()
  const key = ['part', ticket, name, revision, t.locale]
  const { value, trouble, isOfEarlierRead } = useLive(key, () => readPart(ticket, name), moment)
  if (value !== undefined && !isOfEarlierRead) return children(value)
  return trouble ? <Told className="cg-problem">{trouble.message}</Told> : <p className="cg-quiet">{t.loading}</p>
}

/** A log is read `fromEnd`. */
export function Plain({ label, fromEnd, children }: { label?: string; fromEnd?: boolean; children: string }) {
  const { t } = useScene()
  const [length, setLength] = useState(AT_A_TIME)
  const box = useRef<HTMLPreElement>(null)
  useLayoutEffect(
    () => void (fromEnd && children && box.current?.scrollTo(0, box.current.scrollHeight)),
    [fromEnd, children],
  )
  return (
    <>
      <pre className="cg-plain" tabIndex={0} role="group" aria-label={label} ref={box}>
        {fromEnd ? children.slice(-length) : children.slice(0, length)}
      </pre>
      {children.length > length && (
        <button type="button" className="cg-link" onClick={() => setLength(length * 2)}>
          {t.files.more}
        </button>
      )}
    </>
  )
}
