import { type ReactNode, useState } from 'react'
import { useScene } from '../state/scene'

const SHOWN_AT_FIRST = 8

/** A long list of files shows its beginning, and says how many more it has. */
export function FileList({ children }: { children: ReactNode[] }) {
  const { t } = useScene()
  const [isWhole, setWhole] = useState(false)
  const more = children.length - SHOWN_AT_FIRST
  return (
    <>
      <ul className="cg-file-list">{isWhole ? children : children.slice(0, SHOWN_AT_FIRST)}</ul>
      {more > 0 && (
        <button type="button" className="cg-link" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? t.files.fewer : t.files.others(more)}
        </button>
      )}
    </>
  )
}
