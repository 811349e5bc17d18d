import type { TicketAnswer, TimelineEntry } from '../api'
import { Prose } from '../parts/Prose'
import { useScene } from '../state/scene'
import { clock, exact, label } from '../strings/format'
import type { Strings } from '../strings/zh'

/** The text of these is a hold's code. */
const HOLDS = ['ticket/held', 'ticket/released']
/** The text of these is a code or an id that says nothing to a reader. */
const BARE = /^(channel\/(queued|sent|retry|dismissed)|review\/started)$/

function detail(t: Strings, { kind, text }: TimelineEntry) {
  if (!text || BARE.test(kind)) return null
  return HOLDS.includes(kind) ? label(t.hold, text) : text
}

export function Timeline({ story }: { story: TicketAnswer }) {
  const { t } = useScene()
  return (
    <>
      {story.truncated && <Prose className="cg-quiet">{t.detail.truncated}</Prose>}
      <ol className="cg-timeline">
        {story.timeline.map((entry, index) => (
          <li key={index}>
            <time title={exact(t, entry.at)}>{clock(t, entry.at)}</time>
            <p>
              <b>{label(t.happening, entry.kind)}</b> {detail(t, entry)}
            </p>
          </li>
        ))}
      </ol>
    </>
  )
}
