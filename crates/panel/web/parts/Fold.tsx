import { IconChevronRightOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactNode } from 'react'
import { useScene } from '../state/scene'

export type Folding = { isOpen: boolean; toggle(): void }

/** A section that opens and closes. `note` shows either way. */
export function Fold({
  id,
  title,
  note,
  isOpen,
  toggle,
  children,
}: Folding & { id?: string; title: string; note?: ReactNode; children: ReactNode }) {
  const { t } = useScene()
  return (
    <section className="cg-fold" id={id} tabIndex={id ? -1 : undefined} aria-label={title}>
      <h2>
        <button type="button" aria-expanded={isOpen} onClick={toggle}>
          <IconChevronRightOutlineRegular size={14} className="cg-chevron" />
          {title}
          <span className="cg-fold-note">{note}</span>
          <span className="cg-quiet" aria-hidden>
            {isOpen ? t.fold.close : t.fold.open}
          </span>
        </button>
      </h2>
      {isOpen && <div className="cg-fold-body">{children}</div>}
    </section>
  )
}
