// Why a result can be trusted, or not: its check, its proof, its reviewer, and the protected files that it touches.

import { useState } from 'react'
import type { CheckLog, TicketAnswer } from '../api'
import { Told } from '../parts/Prose'
import { Tag } from '../parts/Tag'
import { useScene } from '../state/scene'
import { CHECK } from '../tickets/State'
import { Markdown } from './Markdown'
import { Loaded, Plain, withoutColours } from './Plain'
import { Proof } from './Proof'

/** A running check's log is read again at each `beat`. */
function Log({ ticket, log, beat }: { ticket: string; log: CheckLog; beat: number }) {
  const { t } = useScene()
  const [choice, choose] = useState<boolean>()
  const isOpen = choice ?? !log.passed
  return (
    <>
      <button type="button" className="cg-link" aria-expanded={isOpen} onClick={() => choose(!isOpen)}>
        {t.page.log}
      </button>
      {isOpen && (
        <Loaded ticket={ticket} name="check" moment={[log.commit, log.passed, log.isRunning && beat].join()}>
          {text => (
            <Plain label={t.page.log} fromEnd>
              {withoutColours(text) || t.page.emptyLog}
            </Plain>
          )}
        </Loaded>
      )}
    </>
  )
}

export function Evidence({
  page: { ticket, review },
  log,
  beat,
}: {
  page: TicketAnswer
  log?: CheckLog
  beat: number
}) {
  const { t } = useScene()
  const { check, id, landing } = ticket
  return (
    <div className="cg-evidence">
      {check && (
        <section aria-label={t.detail.check}>
          <p>
            {log?.isRunning ? (
              <Tag tone="info">{t.page.isChecking}</Tag>
            ) : (
              <>
                <Tag tone={CHECK[check]}>{t.check[check]}</Tag> {t.checkMeans[check]}
              </>
            )}{' '}
            {log && <code>{log.commit.slice(0, 8)}</code>}
          </p>
          {log && <Log ticket={id} log={log} beat={beat} />}
        </section>
      )}
      {ticket.proof && <Proof proof={ticket.proof} />}
      {landing?.flake && (
        <section aria-label={t.page.flake}>
          <p>
            <Tag tone="warning">{t.page.flake}</Tag>
          </p>
          <Plain label={t.page.flake}>{withoutColours(landing.flake)}</Plain>
        </section>
      )}
      {review && (
        <section aria-label={t.page.reviewer}>
          <p>
            <Tag tone={review.verdict === 'approved' ? 'success' : 'warning'}>{t.reviewVerdict[review.verdict]}</Tag>{' '}
            <span className="cg-quiet">
              {review.model} {review.overruled && t.happening['review/overruled']}
            </span>
          </p>
          {review.verdict === 'no_verdict' ? <Told>{review.summary}</Told> : <Markdown>{review.summary}</Markdown>}
          <ul className="cg-bullets">
            {review.findings.map((finding, index) => (
              <li key={index}>
                <Markdown>{finding}</Markdown>
              </li>
            ))}
          </ul>
        </section>
      )}
      {ticket.protected.length > 0 && (
        <section aria-label={t.detail.protected}>
          <p className="cg-tags">
            <Tag tone="warning">{t.detail.protected}</Tag>
            {ticket.protected.map(name => (
              <code key={name} className="cg-token">
                {name}
              </code>
            ))}
          </p>
        </section>
      )}
    </div>
  )
}
