// A result's commits and their diff.

import { type KeyboardEvent, useId, useMemo, useState } from 'react'
import { getChangeKey } from 'react-diff-view'
import type { Changes as Listed, LineComment } from '../../api'
import { partUrl } from '../../state/client'
import { type Comment, type Edit, within } from '../../state/draft'
import { useScene } from '../../state/scene'
import { recall, remember } from '../../state/stored'
import { visible } from '../../strings/format'
import { Loaded } from '../Plain'
import { FileList } from '../FileList'
import { Lines } from './Lines'
import { Pictures } from './Pictures'
import { type DiffFile, filesOf, type Piece } from './pieces'
import { hasLine, isIn } from './sent'

/** Without `edit`, no comment can be made. `sent` are the comments that asked for this revision. */
type Commenting = { comments: Comment[]; sent: LineComment[]; edit?: Edit }
/** Without `diff`, it shows the Ticket's own. */
type Props = Commenting & { ticket: string; changes: Listed; diff?: string }

const isFlag = (value: unknown): value is boolean => typeof value === 'boolean'

function Name({ file: { path, renamedFrom, added, removed, events } }: { file: DiffFile }) {
  const { t } = useScene()
  return (
    <>
      <code>
        {renamedFrom && `${renamedFrom} → `}
        {visible(path)}
      </code>
      {added !== undefined && (
        <span className="cg-stat">
          <ins>+{added}</ins> <del>−{removed}</del>
        </span>
      )}
      <span className="cg-file-events">{events.map(event => t.diff.event[event]).join(' · ')}</span>
    </>
  )
}

function moveByArrows({ key, target, currentTarget, nativeEvent }: KeyboardEvent) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[key]
  const lines = step ? [...currentTarget.querySelectorAll<HTMLElement>('.diff-gutter button')] : []
  const at = lines.indexOf(target as HTMLElement)
  if (!step || at < 0) return
  nativeEvent.preventDefault()
  lines[at + step]?.focus()
}

function File({
  id,
  ticket,
  file,
  isSplit,
  comments,
  sent,
  edit,
}: Commenting & { id: string; ticket: string; file: DiffFile; isSplit: boolean }) {
  const { t } = useScene()
  const hasPicture = Boolean(file.oldPicture ?? file.newPicture)
  const own = comments.filter(({ path }) => path === file.path)
  const on = ({ hunk }: Piece) => own.filter(({ key }) => hunk.changes.some(change => getChangeKey(change) === key))
  return (
    <details className="cg-diff-file" open onKeyDown={moveByArrows}>
      <summary id={id}>
        <Name file={file} />
      </summary>
      {hasPicture && <Pictures ticket={ticket} file={file} />}
      {!hasPicture && file.added === undefined && <p className="cg-hunk">{t.diff.binary}</p>}
      {file.pieces.map((piece, index) => (
        <Lines
          key={index}
          t={t}
          path={file.path}
          piece={piece}
          isFirst={index === 0}
          isSplit={isSplit}
          comments={on(piece)}
          sent={sent.filter(comment => isIn(comment, file))}
          edit={edit}
        />
      ))}
    </details>
  )
}

function Diff({
  ticket,
  diff,
  changes,
  isSplit,
  ...commenting
}: Commenting & { ticket: string; diff: string; changes: Listed; isSplit: boolean }) {
  const { t } = useScene()
  const [id, files] = [useId(), useMemo(() => filesOf(diff, changes.files, isSplit), [diff, changes.files, isSplit])]
  const elsewhere = commenting.sent.filter(comment => !hasLine(comment, files))
  const goTo = (index: number) => {
    const heading = document.getElementById(id + index)
    heading?.parentElement?.scrollIntoView()
    heading?.focus({ preventScroll: true })
  }
  return (
    <>
      {elsewhere.length > 0 && (
        <section aria-label={t.revisions.elsewhere}>
          <p className="cg-quiet">{t.revisions.elsewhere}</p>
          <ul className="cg-bullets">
            {elsewhere.map(({ path, line, code, text }, index) => (
              <li key={index} className="cg-sent">
                <code>
                  {visible(path)}:{line} {code}
                </code>
                <br />
                {text}
              </li>
            ))}
          </ul>
        </section>
      )}
      {files.length > 1 && (
        <FileList>
          {files.map((file, index) => (
            <li key={index}>
              <button type="button" onClick={() => goTo(index)}>
                <Name file={file} />
              </button>
            </li>
          ))}
        </FileList>
      )}
      {changes.filesTotal > files.length && (
        <p className="cg-problem">{t.diff.notShown(changes.filesTotal - files.length)}</p>
      )}
      {files.map((file, index) => (
        <File key={index} id={id + index} ticket={ticket} file={file} isSplit={isSplit} {...commenting} />
      ))}
    </>
  )
}

export function Changes({ ticket, changes, diff, comments, sent, edit }: Props) {
  const { t } = useScene()
  // A comment belongs to the diff between these two commits. In any other, its line may hold something else.
  const view = `${changes.from}..${changes.commit}`
  const editHere = useMemo(() => edit && within(view, changes.commit, edit), [view, changes.commit, edit])
  const commenting = { comments: comments.filter(comment => comment.view === view), sent, edit: editHere }
  const [isSplit, setSplit] = useState(() => recall('side-by-side', isFlag) ?? false)
  const choose = (choice: boolean) => {
    remember('side-by-side', choice)
    setSplit(choice)
  }
  const draw = (text: string) => (
    <Diff ticket={ticket} diff={text} changes={changes} isSplit={isSplit} {...commenting} />
  )
  return (
    <>
      <div className="cg-filters">
        <p className="cg-quiet">
          {t.diff.totals(changes.filesTotal, changes.commitsTotal)} {commenting.edit && t.diff.hint}
        </p>
        {[false, true].map(choice => (
          <button
            key={String(choice)}
            type="button"
            className="cg-chip"
            aria-pressed={choice === isSplit}
            onClick={() => choose(choice)}
          >
            {choice ? t.diff.split : t.diff.unified}
          </button>
        ))}
        {diff === undefined && (
          <a className="cg-link" href={partUrl(ticket, 'diff')} download={`${ticket}.diff`}>
            {t.diff.download}
          </a>
        )}
      </div>
      {changes.commits.length > 0 && (
        <ul className="cg-commits" tabIndex={0} aria-label={t.diff.commits}>
          {changes.commits.map(({ id, message }) => (
            <li key={id}>
              <code>{id.slice(0, 8)}</code> {message.split('\n')[0]}
            </li>
          ))}
        </ul>
      )}
      {changes.isCut && <p className="cg-problem">{t.diff.isCut}</p>}
      {diff === undefined ? (
        <Loaded ticket={ticket} name="diff" revision={view} moment="">
          {draw}
        </Loaded>
      ) : (
        draw(diff)
      )}
    </>
  )
}
