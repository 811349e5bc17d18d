// One piece of a file's diff, with the comments on its lines.

import { memo, useEffect, useMemo, useRef, useState } from 'react'
import { type ChangeData, Diff, getChangeKey, type GutterOptions } from 'react-diff-view'
import type { LineComment } from '../../api'
import type { Comment, Edit } from '../../state/draft'
import type { Strings } from '../../strings/zh'
import { colour } from './colours'
import type { Piece } from './pieces'
import { isOn } from './sent'

type Props = {
  t: Strings
  path: string
  piece: Piece
  isFirst: boolean
  isSplit: boolean
  comments: Comment[]
  /** The comments that asked for this revision. */
  sent: LineComment[]
  edit?: Edit
}

const lineOf = (change: ChangeData) => (change.type === 'normal' ? change.newLineNumber : change.lineNumber)
const SIGNS = { insert: '+', delete: '−', normal: '' }

function CommentBox({ t, comment, edit }: { t: Strings; comment: Comment; edit: Edit }) {
  const isThis = ({ path, key }: Comment) => path === comment.path && key === comment.key
  const write = (text: string) =>
    edit(draft => ({ ...draft, comments: draft.comments.map(each => (isThis(each) ? { ...each, text } : each)) }))
  const remove = () => edit(draft => ({ ...draft, comments: draft.comments.filter(each => !isThis(each)) }))
  const leave = (box: HTMLElement) => {
    box.closest('tr')?.previousElementSibling?.querySelector('button')?.focus()
    if (!comment.text.trim()) remove()
  }
  return (
    <div className="cg-comment cg-form">
      <textarea
        autoFocus={!comment.text}
        rows={2}
        aria-label={t.diff.commentOn(comment.line)}
        placeholder={t.diff.placeholder}
        value={comment.text}
        onChange={event => write(event.target.value)}
        onKeyDown={event => event.key === 'Escape' && !event.nativeEvent.isComposing && leave(event.currentTarget)}
      />
      <button type="button" className="cg-link" onClick={remove}>
        {t.diff.remove}
      </button>
    </div>
  )
}

function Drawn({ t, path, piece: { hunk }, isFirst, isSplit, comments, sent, edit }: Props) {
  const [hunks, tokens] = useMemo(() => [[hunk], colour(path, hunk)], [path, hunk])
  const widgets = Object.fromEntries(
    hunk.changes.flatMap(change => {
      const key = getChangeKey(change)
      const earlier = sent.filter(comment => isOn(comment, change))
      const drafted = edit && comments.find(comment => comment.key === key)
      const widget = (
        <>
          {earlier.map(({ text }, index) => (
            <p key={index} className="cg-comment cg-sent">
              <strong>{t.revisions.yourComment}</strong> {text}
            </p>
          ))}
          {drafted && <CommentBox t={t} comment={drafted} edit={edit} />}
        </>
      )
      return earlier.length > 0 || drafted ? [[key, widget]] : []
    }),
  )
  const begin = (change: ChangeData) => {
    const comment = {
      path,
      key: getChangeKey(change),
      line: lineOf(change),
      isRemoved: change.type === 'delete',
      code: change.content,
      text: '',
    }
    edit?.(draft =>
      draft.comments.some(each => each.path === path && each.key === comment.key)
        ? draft
        : { ...draft, comments: [...draft.comments, comment] },
    )
  }
  const renderGutter = ({ change, side, renderDefault }: GutterOptions) => {
    if (side !== (change.type === 'delete' ? 'old' : 'new')) return renderDefault()
    const number = (
      <>
        {renderDefault()}
        <i>{SIGNS[change.type]}</i>
      </>
    )
    // Each file is one stop of the Tab key, and the arrow keys go on from there.
    const tabIndex = isFirst && change === hunk.changes[0] ? 0 : -1
    const label = change.type === 'delete' ? t.diff.commentOnRemoved(lineOf(change)) : t.diff.commentOn(lineOf(change))
    return edit ? (
      <button type="button" tabIndex={tabIndex} aria-label={label} onClick={() => begin(change)}>
        {number}
      </button>
    ) : (
      number
    )
  }
  return (
    <Diff
      diffType="modify"
      viewType={isSplit ? 'split' : 'unified'}
      hunks={hunks}
      tokens={tokens}
      widgets={widgets}
      renderGutter={renderGutter}
    />
  )
}

const isSame = (a: Props, b: Props) =>
  a.t === b.t &&
  a.piece === b.piece &&
  a.edit === b.edit &&
  a.sent.length === b.sent.length &&
  a.comments.length === b.comments.length &&
  a.comments.every((each, index) => each === b.comments[index])

/** Until it comes near the screen it is plain text, which takes its room and can be searched. */
export const Lines = memo(function Lines(props: Props) {
  const { hunk, heading } = props.piece
  const [isNear, setNear] = useState(false)
  const frame = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (isNear || !frame.current) return undefined
    const observer = new IntersectionObserver(entries => setNear(entries.some(entry => entry.isIntersecting)), {
      root: frame.current.closest('.cg-page'),
      rootMargin: '1000px',
    })
    observer.observe(frame.current)
    return () => observer.disconnect()
  }, [isNear])
  return (
    <div className="cg-piece" ref={frame}>
      {heading && <p className="cg-hunk">{heading}</p>}
      {isNear ? <Drawn {...props} /> : <pre>{hunk.changes.map(({ content }) => content).join('\n')}</pre>}
    </div>
  )
}, isSame)
