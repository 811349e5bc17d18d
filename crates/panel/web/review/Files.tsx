// A result's files: one is shown, and any can be downloaded.

import { useState } from 'react'
import type { FileView } from '../api'
import { Told } from '../parts/Prose'
import { partUrl } from '../state/client'
import { useScene } from '../state/scene'
import { size, visible } from '../strings/format'
import { FileList } from './FileList'
import { Markdown } from './Markdown'
import { Loaded, Plain } from './Plain'

const PICTURE = /^image\/(png|jpeg|gif|webp|avif|bmp)$/

function Preview({
  ticket,
  file: { path, kind = '', why, place },
  moment,
}: {
  ticket: string
  file: FileView
  moment: string
}) {
  const { t } = useScene()
  const [name, isText] = [`file/${path}`, kind === 'text/plain']
  if (why)
    return (
      <>
        <Told className="cg-quiet">{why}</Told>
        <p>
          <code>{place}</code>
        </p>
      </>
    )
  if (PICTURE.test(kind) || (isText && /\.svg$/i.test(path)))
    return <img className="cg-picture" src={partUrl(ticket, name)} alt={visible(path)} />
  if (!isText) return <p className="cg-quiet">{t.files.noPreview}</p>
  const show = (text: string) =>
    /\.(md|markdown)$/i.test(path) ? (
      <Markdown ticket={ticket} from={path}>
        {text}
      </Markdown>
    ) : (
      <Plain label={visible(path)}>{text}</Plain>
    )
  return (
    <Loaded ticket={ticket} name={name} moment={moment}>
      {show}
    </Loaded>
  )
}

export function Files({ ticket, files, moment }: { ticket: string; files: FileView[]; moment: string }) {
  const { t } = useScene()
  const [chosen, choose] = useState<string>()
  const file = files.find(({ path }) => path === chosen) ?? files.find(({ why }) => !why) ?? files[0]
  return (
    <>
      <FileList>
        {files.map(({ path, bytes, why }) => (
          <li key={path}>
            <button type="button" aria-pressed={path === file?.path} onClick={() => choose(path)}>
              <code>{visible(path)}</code>
            </button>
            {bytes !== undefined && <span className="cg-quiet">{size(t, bytes)}</span>}
            {!why && (
              <a
                className="cg-link"
                href={partUrl(ticket, `file/${path}`)}
                download={path.split('/').pop()}
                aria-label={`${t.files.download} ${visible(path)}`}
              >
                {t.files.download}
              </a>
            )}
          </li>
        ))}
      </FileList>
      {file && (
        <div className="cg-preview">
          <Preview key={file.path} ticket={ticket} file={file} moment={moment} />
        </div>
      )}
    </>
  )
}
