import { useState } from 'react'
import { useScene } from '../state/scene'

export function SessionLink({ id }: { id: string | null }) {
  const { t, openSession } = useScene()
  const [isGone, setGone] = useState(false)
  if (!id) return null
  return (
    <>
      <button type="button" className="cg-link" onClick={() => openSession(id).catch(() => setGone(true))}>
        {t.tickets.openSession}
      </button>
      {isGone && (
        <span className="cg-quiet" role="status">
          {t.tickets.sessionGone}
        </span>
      )}
    </>
  )
}
