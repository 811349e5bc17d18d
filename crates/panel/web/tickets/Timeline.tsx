import type { TicketTimeline } from '../api'
import { Prose } from '../parts/Prose'
import { useScene } from '../state/scene'
import { clock, exact, label } from '../strings/format'

/** The text of these is a hold's code. */
const HOLDS = ['ticket/held', 'ticket/released']

export function Timeline({ story }: { story: TicketTimeline }) {
  const { t } = useScene()
  return (
    <>
      {story.truncated && <Prose className="cg-quiet">{t.detail.truncated}</Prose>}
      <ol className="cg-timeline">
        {story.timeline.map(({ at, kind, text }, index) => (
          <li key={index}>
            <time title={exact(t, at)}>{clock(t, at)}</time>
            <p><b>{label(t.happening, kind)}</b> {text && HOLDS.includes(kind) ? label(t.hold, text) : text}</p>
          </li>
        ))}
      </ol>
    </>
  )
}
