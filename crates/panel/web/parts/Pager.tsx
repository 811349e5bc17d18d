import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect } from 'react'
import type { Paging } from '../api'
import { useScene } from '../state/scene'
import { number as format } from '../strings/format'

export function Pager({ page, turn }: { page: Paging; turn(to: number): void }) {
  const { t } = useScene()
  const { number, pages, total } = page
  // The list has shrunk under the page that was being read. Only a new answer can change that.
  // oxlint-disable-next-line exhaustive-deps
  useEffect(() => void (number > pages && turn(pages)), [page])
  if (pages === 1) return null
  return (
    <div className="cg-pager">
      <span className="cg-quiet">{t.pager.place(number, pages, format(t, total))}</span>
      <Button variant="outline" size="sm" disabled={number <= 1} onClick={() => turn(number - 1)}>
        {t.pager.previous}
      </Button>
      <Button variant="outline" size="sm" disabled={number >= pages} onClick={() => turn(number + 1)}>
        {t.pager.next}
      </Button>
    </div>
  )
}
