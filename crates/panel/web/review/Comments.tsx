// The comments that wait to be sent. They are all listed here, since the diff shows only those that were made on it.

import { type Comment, type Draft, type Edit, otherCommit, quoted, written } from '../state/draft'
import { useScene } from '../state/scene'
import { visible } from '../strings/format'

const nameOf = ({ path, key, view }: Comment) => JSON.stringify([path, key, view])

/** `commit` is the last one of the work. */
export function Comments({ draft, edit, commit }: { draft: Draft; edit: Edit; commit?: string }) {
  const { t } = useScene()
  const remove = (name: string) =>
    edit(last => ({ ...last, comments: last.comments.filter(each => nameOf(each) !== name) }))
  const item = (comment: Comment) => {
    const name = nameOf(comment)
    const place = `${visible(comment.path)}:${comment.line}`
    const earlier = otherCommit(comment, commit)
    return (
      <li key={name}>
        <code>{place}</code> {comment.text}{' '}
        <button type="button" className="cg-link" aria-label={`${t.diff.remove} ${place}`} onClick={() => remove(name)}>
          {t.diff.remove}
        </button>
        {earlier && (
          <p className="cg-quiet">
            {t.diff.madeOn(earlier)} <code>{quoted(comment.code)}</code>
          </p>
        )}
      </li>
    )
  }
  return <ul className="cg-bullets">{written(draft).map(item)}</ul>
}
