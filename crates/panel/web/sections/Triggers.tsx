// What became of a Source's messages, page by page.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { TriggerRow } from '../api'
import { Ago } from '../parts/Ago'
import { Search } from '../parts/Search'
import { Tag } from '../parts/Tag'
import { readTriggers } from '../state/client'
import { useLive } from '../state/live'
import { useScene } from '../state/scene'
import { label } from '../strings/format'

function Message({ trigger: { disposition, reason, value, actor, at, text, id } }: { trigger: TriggerRow }) {
  const { t } = useScene()
  return (
    <li>
      <span>
        <Tag tone={disposition === 'stored' ? 'success' : 'neutral'}>{t.disposition[disposition]}</Tag>
      </span>
      <div>
        <p className="cg-clamp" title={id}>
          {text || id}
        </p>
        <p className="cg-facts">
          {actor && <span>{actor}</span>}
          <Ago at={at} />
          {reason && (
            <span title={reason}>
              {label(t.reason, reason)}
              {value && (
                <>
                  {' '}
                  <code>{value}</code>
                </>
              )}
            </span>
          )}
        </p>
      </div>
    </li>
  )
}

export function Triggers({ source }: { source: string }) {
  const { t, version } = useScene()
  const [[q, page], choose] = useState<[string, number]>(['', 1])
  const { value, isOfEarlierRead } = useLive(
    ['triggers', source, q, page, t.locale],
    () => readTriggers(source, q, page),
    version,
  )
  return (
    <>
      <div className="cg-filters">
        <p className="cg-quiet">
          {value?.triggers.length === 0 ? (q ? t.sources.noMatch : t.sources.quiet) : t.sources.recent}
        </p>
        <Search label={t.sources.search(source)} applied={q} apply={text => choose([text, 1])} />
      </div>
      <ul className="cg-messages" data-hidden={isOfEarlierRead}>
        {value?.triggers.map(trigger => (
          <Message key={trigger.id} trigger={trigger} />
        ))}
      </ul>
      {(page > 1 || value?.hasMore) && (
        <div className="cg-pager">
          <span />
          <Button variant="outline" size="sm" disabled={page === 1} onClick={() => choose([q, page - 1])}>
            {t.sources.newer}
          </Button>
          <Button variant="outline" size="sm" disabled={!value?.hasMore} onClick={() => choose([q, page + 1])}>
            {t.sources.older}
          </Button>
        </div>
      )}
    </>
  )
}
