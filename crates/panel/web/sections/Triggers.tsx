// What became of a Source's messages, page by page.

import type { Place, TriggerOutcome, TriggerPage } from '../api'
import { Ago } from '../parts/Ago'
import { Told } from '../parts/Prose'
import { Searched } from '../parts/Searched'
import { Tag } from '../parts/Tag'
import { readTriggers } from '../state/client'
import { useScene } from '../state/scene'
import { exact, label } from '../strings/format'
import { Reached, VerdictTag } from './Outcome'

function Message({
  trigger: { disposition, reason, value, actor, at, text, id, decision, tickets },
}: {
  trigger: TriggerOutcome
}) {
  const { t } = useScene()
  return (
    <li>
      <span>
        {decision ? (
          <VerdictTag decision={decision} />
        ) : (
          <Tag tone={tickets.length > 0 ? 'success' : 'neutral'}>{t.disposition[disposition]}</Tag>
        )}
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
        <Told className="cg-quiet">{decision?.reason}</Told>
        <Reached tickets={tickets} />
      </div>
    </li>
  )
}

export function Triggers({ source }: { source: string }) {
  const { t } = useScene()
  const caption = ({ triggers, next }: TriggerPage, isSearched: boolean, isFirst: boolean) => {
    if (isSearched && next) return t.sources.searchedUntil(exact(t, next.at))
    if (triggers.length > 0) return t.sources.recent
    if (!isFirst) return t.sources.noOlderMatch
    return isSearched ? t.sources.noMatch : t.sources.quiet
  }
  return (
    <Searched<TriggerPage, Place>
      name={['triggers', source]}
      label={t.sources.search(source)}
      read={(q, from) => readTriggers(source, q, from)}
      next={({ next }) => next ?? undefined}
      isEmpty={({ triggers }) => triggers.length === 0}
      caption={caption}
    >
      {({ triggers }) => (
        <ul className="cg-messages">
          {triggers.map(trigger => (
            <Message key={trigger.id} trigger={trigger} />
          ))}
        </ul>
      )}
    </Searched>
  )
}
