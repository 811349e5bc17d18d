import { Button, IconCloseOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { AttentionItem } from '../api'
import { Notice } from '../parts/Notice'
import { useScene } from '../state/scene'
import { recall, remember } from '../state/stored'

const STORED_AS = 'banner-dismissed'

/** What was listed when the banner was closed, and the time of the latest of those. */
type Seen = { keys: string[]; latest: number }

const isSeen = (value: unknown): value is Seen =>
  Array.isArray((value as Seen | null)?.keys) && typeof (value as Seen).latest === 'number'

export function Banner({ items, tickets, alerts }: { items: AttentionItem[]; tickets: number; alerts: number }) {
  const { t } = useScene()
  const [seen, setSeen] = useState(() => recall(STORED_AS, isSeen))
  // An older item is not new just because a wider range, or room in the list, has brought it into view.
  const isNew = ({ key, since }: AttentionItem) => !seen || (since >= seen.latest && !seen.keys.includes(key))
  if (!items.some(isNew)) return null
  const close = () => {
    const now = { keys: items.map(({ key }) => key), latest: Math.max(...items.map(({ since }) => since)) }
    remember(STORED_AS, now)
    setSeen(now)
  }
  const aside = (
    <Button size="sm" className="cg-close" aria-label={t.banner.close} onClick={close}>
      <IconCloseOutlineRegular size={14} />
    </Button>
  )
  return (
    <Notice tone="warning" role="status" title={t.banner.text(tickets + alerts)} aside={aside}>
      {' '}
      {t.banner.parts(tickets, alerts)}
    </Notice>
  )
}
