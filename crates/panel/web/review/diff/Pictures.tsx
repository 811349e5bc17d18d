// A changed picture, before and after.

import { useState } from 'react'
import type { ChangedFile } from '../../api'
import { partUrl } from '../../state/client'
import { useScene } from '../../state/scene'
import { visible } from '../../strings/format'

function Side({ url, caption, path }: { url: string; caption: string; path: string }) {
  const { t } = useScene()
  const [hasFailed, setFailed] = useState(false)
  return (
    <figure>
      <figcaption className="cg-quiet">{caption}</figcaption>
      {hasFailed ? (
        <p className="cg-quiet">{t.diff.noPicture}</p>
      ) : (
        <img className="cg-picture" src={url} alt={`${caption}: ${visible(path)}`} onError={() => setFailed(true)} />
      )}
    </figure>
  )
}

export function Pictures({ ticket, file: { path, oldPicture, newPicture } }: { ticket: string; file: ChangedFile }) {
  const { t } = useScene()
  const side = (caption: string, object?: string) =>
    object && <Side key={object} url={partUrl(ticket, `picture/${object}`)} caption={caption} path={path} />
  return (
    <div className="cg-pictures">
      {side(t.diff.before, oldPicture)}
      {side(t.diff.after, newPicture)}
    </div>
  )
}
