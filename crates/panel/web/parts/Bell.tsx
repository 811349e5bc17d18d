import { useEffect, useRef } from 'react'
import { useCount } from '../state/count'
import { HOME, isOurs } from '../state/route'

/** The plugin's icon, in the weight of the Harness's own. */
export function Bell({ size = 16 }: { size?: number }) {
  return (
    <svg
      width={size}
      height={size}
      viewBox="0 0 16 16"
      fill="none"
      stroke="currentColor"
      strokeLinecap="round"
      strokeLinejoin="round"
      aria-hidden
    >
      <path d="M1.5 13.5h13M2.5 11a5.5 5.5 0 0 1 11 0zM8 5.5V3M6.5 3h3" />
    </svg>
  )
}

function goHome() {
  if (isOurs(location.hash)) location.hash = HOME
}

/** The sidebar lets an entry draw only its icon, so the count sits on that. */
export function Entry({ size }: { size?: number }) {
  const count = useCount()
  const icon = useRef<HTMLSpanElement>(null)
  // The Harness's own button does nothing while the panel is open.
  useEffect(() => {
    const button = icon.current?.closest('button')
    button?.addEventListener('click', goHome)
    return () => button?.removeEventListener('click', goHome)
  }, [])
  return (
    <span className="cg-entry" ref={icon} data-count={count > 99 ? '99+' : count || undefined}>
      <Bell size={size} />
    </span>
  )
}
