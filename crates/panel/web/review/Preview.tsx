// A result's preview: its link, or why there is none.

import type { TicketRow } from '../api'
import { WebLink } from '../parts/Links'
import { Notice } from '../parts/Notice'
import { Told } from '../parts/Prose'
import { useScene } from '../state/scene'
import { Plain, withoutColours } from './Plain'

export function Preview({ ticket: { preview, possible } }: { ticket: TicketRow }) {
  const { t } = useScene()
  // Once the result is decided, how its preview ended is left to the timeline.
  if (!preview || !(possible.includes('preview') || possible.includes('stop_preview'))) return null
  const { state, url, why } = preview
  return (
    <Notice
      tone={state === 'failed' ? 'warning' : 'plain'}
      role="status"
      title={t.preview.state[state]}
      aside={url && <WebLink url={url}>{t.preview.open}</WebLink>}
    >
      {state === 'failed' && why ? (
        <Plain label={t.preview.log} fromEnd>
          {withoutColours(why)}
        </Plain>
      ) : (
        <Told>{why}</Told>
      )}
    </Notice>
  )
}
