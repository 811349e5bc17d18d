import type { ReactNode } from 'react'
import type { TicketAnswer } from '../api'
import { Ago } from '../parts/Ago'
import { TicketLink, WebLink } from '../parts/Links'
import { useScene } from '../state/scene'
import { money, number } from '../strings/format'
import { waiting } from '../tickets/waiting'

const code = (text?: string | null) => text && <code>{text}</code>

export function Facts({ page: { ticket, directory, outside, refused } }: { page: TicketAnswer }) {
  const { t, now } = useScene()
  const { detail: report, tokens, cost } = ticket
  const words = t.detail
  const unpriced = cost?.unpriced?.map(name => (name === 'unknown' ? t.cost.unknown : name)).join(', ')
  const facts: [string, ReactNode][] = [
    [words.id, code(ticket.id)],
    [words.waitsFor, waiting(t, now, ticket).join(' · ')],
    [
      words.after,
      ticket.after.length > 0 &&
        ticket.after.map(id => (
          <span key={id}>
            <TicketLink id={id} />{' '}
          </span>
        )),
    ],
    [
      words.report,
      report ? (
        <>
          {t.report[report.state]} · <Ago at={report.at} />
        </>
      ) : (
        t.tickets.noReport
      ),
    ],
    [words.activity, ticket.activeAt && <Ago at={ticket.activeAt} />],
    [words.nudged, ticket.nudgedAt && <Ago at={ticket.nudgedAt} />],
    [words.rounds, String(ticket.rounds)],
    [words.blocks, String(ticket.blockedRetries)],
    [words.evidence, code(ticket.evidence.join('\n'))],
    [words.workspace, code(report?.workspace ?? directory)],
    [words.sandbox, outside && words.outside],
    [words.refused, code(refused.join('\n'))],
    [words.model, code(ticket.model)],
    [words.tokens, words.usage(number(t, tokens.input), number(t, tokens.output), number(t, tokens.cacheRead))],
    [words.cost, cost && money(t, cost) + (unpriced ? ` · ${t.cost.lacks(unpriced)}` : '')],
    [words.priority, ticket.priority !== 'normal' && t.priority[ticket.priority]],
    [words.project, ticket.project],
    [words.branch, code(ticket.branch)],
    [words.unchecked, code(ticket.unchecked)],
    [words.pullRequest, ticket.pullRequest && <WebLink url={ticket.pullRequest}>{ticket.pullRequest}</WebLink>],
    [words.link, ticket.link && <WebLink url={ticket.link}>{ticket.link}</WebLink>],
    [words.host, ticket.host !== 'local' && ticket.host],
    [words.kind, ticket.test && words.test],
  ]
  return (
    <dl className="cg-facts-list">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  )
}
