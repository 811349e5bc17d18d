// A Ticket's own page. It leads with what the operator came for: the question, or the result.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useRef, useState } from 'react'
import type { TicketAnswer } from '../api'
import { Decision } from '../goal/Decision'
import { Plan } from '../goal/Plan'
import { Progress } from '../goal/Progress'
import { Ago } from '../parts/Ago'
import { TicketLink } from '../parts/Links'
import { Notice } from '../parts/Notice'
import { Told } from '../parts/Prose'
import { SessionLink } from '../parts/SessionLink'
import { useBeat } from '../state/beat'
import { readResult } from '../state/client'
import { useDraft, written } from '../state/draft'
import { useLive } from '../state/live'
import { useScene } from '../state/scene'
import { spent } from '../strings/format'
import { Actions } from '../tickets/Actions'
import { extraNeed, State } from '../tickets/State'
import { Views } from './diff/Views'
import { Evidence } from './Evidence'
import { Facts } from './Facts'
import { Files } from './Files'
import { FollowUp } from './FollowUp'
import { Markdown } from './Markdown'
import { Preview } from './Preview'
import { Reason } from './Reason'
import { ReopenForm } from './ReopenForm'
import { RevertForm, RevertLinks } from './Revert'
import { SuggestedWork } from './SuggestedWork'
import { Timeline } from './Timeline'
import { Results, Revisions } from './WholeResult'

const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <section className="cg-part" aria-label={title}>
    <h2>{title}</h2>
    {children}
  </section>
)

function Lead({ page: { ticket, text } }: { page: TicketAnswer }) {
  const { t } = useScene()
  const { id, failure, report, summary, status } = ticket
  const isOwnFailure = report === 'failed' && failure === summary
  const isPast = report === 'blocked' ? !ticket.heldBy.includes('answer') : report === 'done' && status !== 'done'
  return (
    <>
      {failure && !isOwnFailure && (
        <Notice tone={status === 'failed' ? 'danger' : 'plain'} title={t.status[status]}>
          <Reason>{failure}</Reason>
        </Notice>
      )}
      {text && report && (
        <Part title={isPast ? t.detail.report : t.page.lead[report]}>
          <Markdown ticket={id}>{text}</Markdown>
        </Part>
      )}
    </>
  )
}

function Request({ page: { ticket, request, attachments } }: { page: TicketAnswer }) {
  const { t } = useScene()
  const { reopenedFrom, continues, leads } = ticket
  return (
    <>
      <Part title={t.page.request}>
        <p className="cg-as-typed">{request}</p>
        {attachments.length > 0 && (
          <p className="cg-tags">
            {attachments.map(name => (
              <code key={name} className="cg-token">
                {name}
              </code>
            ))}
          </p>
        )}
        {continues && (
          <p className="cg-quiet">
            {t.tickets.continues} <TicketLink id={continues} />
          </p>
        )}
      </Part>
      {reopenedFrom && (
        <Part title={t.page.handover}>
          <p>
            {t.tickets.reopenedFrom} <TicketLink id={reopenedFrom} />
          </p>
          {leads.length > 0 && <p className="cg-quiet">{t.tickets.leads(leads.length)}</p>}
          <ul className="cg-bullets">
            {leads.map(lead => (
              <li key={lead}>{lead}</li>
            ))}
          </ul>
        </Part>
      )}
    </>
  )
}

export function TicketPage({ page }: { page: TicketAnswer }) {
  const { t, canAct } = useScene()
  const { ticket } = page
  const { id, possible, landing, tokens } = ticket
  // An open Ticket's result is read from its directory, which is too slow for every change.
  const moment = [ticket.state, ticket.detail?.at, ticket.check, ticket.waitsFor, page.isStored].join()
  const isAsking = ticket.heldBy.includes('answer')
  // The diff so far is kept a moment after the question, and only the time of the last change shows that.
  const askedAt = isAsking && ticket.updatedAt
  const beat = useBeat(ticket.state === 'landing')
  const { value: result, trouble } = useLive(
    ['result', id, t.locale],
    () => readResult(id),
    [moment, askedAt, landing?.activity, beat].join(),
  )
  const [draft, edit] = useDraft(id)
  const [toRevert, setToRevert] = useState<string>()
  const canRevert = possible.includes('revert')
  const isReverting = canRevert && toRevert === id
  const [wantsRetry, setWantsRetry] = useState(false)
  const canReopen = canAct && possible.includes('reopen')
  const box = useRef<HTMLTextAreaElement>(null)
  const action = possible.find(each => each === 'answer' || each === 'revise')
  const followUp = action && (
    <FollowUp ticket={ticket} action={action} draft={draft} edit={edit} commit={result?.changes?.commit} box={box} />
  )
  const writeToPlanner = (text: string) => {
    edit(last => ({ ...last, text: last.text || text }))
    box.current?.focus()
  }
  const writeLabel = page.plan?.awaitsApproval ? t.goal.sendBack : t.page.write
  const [later, comments] = [ticket.reopenedAs ?? page.continuedAs ?? landing?.withWorker, written(draft).length]
  const why = ticket.heldBecause ?? landing?.activity ?? landing?.why
  const need = extraNeed(ticket)
  const note = landing?.place
    ? t.page.place(landing.place)
    : ticket.state === 'reverted'
      ? t.state.reverted
      : t.page.why
  return (
    <article className="cg-ticket">
      <header>
        <h1>{ticket.title}</h1>
        <p className="cg-facts">
          <Ago at={Math.max(ticket.updatedAt, ticket.endedAt ?? 0)} />
          {ticket.project && (
            <span>
              {ticket.project}
              {landing?.base && ` → ${landing.base}`}
            </span>
          )}
          {ticket.model && <span>{ticket.model}</span>}
          {ticket.earlierModels.length > 0 && <span>{t.retry.tookOver(ticket.earlierModels.join(', '))}</span>}
          {tokens.input + tokens.output > 0 && <span>{spent(t, tokens, ticket.cost)}</span>}
        </p>
      </header>
      <div className="cg-bar-of-actions">
        <p className="cg-tags">
          <State ticket={ticket} />
        </p>
        <div className="cg-actions">
          <Decision page={page} />
          <Actions ticket={ticket} only={['land', 'accept', 'resume', 'reopen', 'preview']} />
          {canReopen && (
            <Button variant="outline" size="sm" aria-expanded={wantsRetry} onClick={() => setWantsRetry(!wantsRetry)}>
              {t.retry.open}
            </Button>
          )}
          {/* A read-only panel refers to the Router, which can do neither of these. */}
          {canAct && <Actions ticket={ticket} only={['stop_preview', 'restore']} />}
          {action && !isAsking && (
            <Button variant="outline" size="sm" onClick={() => box.current?.focus()}>
              {action === 'revise' ? t.action.revise : writeLabel}
              {comments > 0 && ` (${comments})`}
            </Button>
          )}
          {canRevert && (
            <Button
              variant="outline"
              size="sm"
              aria-expanded={isReverting}
              onClick={() => setToRevert(isReverting ? undefined : id)}
            >
              {t.action.revert}
            </Button>
          )}
          <Actions ticket={ticket} only={['discard', 'dismiss', 'skip', 'pause', 'cancel']} />
        </div>
      </div>
      {isReverting && <RevertForm page={page} close={() => setToRevert(undefined)} />}
      {canReopen && wantsRetry && <ReopenForm ticket={ticket} close={() => setWantsRetry(false)} />}
      <Progress goal={ticket.goal} linksToStep />
      {ticket.partOf && <Notice tone="plain" title={t.goal.ofThis} aside={<TicketLink id={ticket.partOf} />} />}
      {later && <Notice tone="plain" title={t.page.goesOn} aside={<TicketLink id={later} />} />}
      {why && (
        <Notice tone={need ? 'warning' : 'plain'} title={need ? t.needs[need] : note}>
          <Reason>{why}</Reason>
        </Notice>
      )}
      <RevertLinks ticket={ticket} />
      <Preview ticket={ticket} />
      <Results tone="plain" title={t.page.buildsOn} results={page.wholeResult?.buildsOn} />
      {ticket.state === 'reverted' && (
        <Results tone="warning" title={t.revert.builtOnIt} results={page.wholeResult?.builtOnIt} />
      )}
      <Lead page={page} />
      {isAsking && followUp}
      {page.followUps.length > 0 && (
        <Part title={t.followUps.title}>
          <SuggestedWork page={page} />
        </Part>
      )}
      {page.plan && <Plan ticket={ticket} plan={page.plan} write={writeToPlanner} />}
      <Evidence page={page} log={result?.check} beat={beat} />
      <Revisions page={page} />
      {trouble && <Told className="cg-problem">{trouble.message}</Told>}
      {result?.gaps.map(gap => (
        <Told key={gap} className="cg-quiet">
          {gap}
        </Told>
      ))}
      {result?.changes && (
        <Part title={isAsking ? t.diff.soFar : t.diff.title}>
          <Views page={page} changes={result.changes} comments={draft.comments} edit={action && edit} />
        </Part>
      )}
      {result && result.files.length > 0 && (
        <Part title={t.files.title}>
          <Files ticket={id} files={result.files} moment={moment} />
        </Part>
      )}
      {!isAsking && followUp}
      <Request page={page} />
      <div className="cg-history">
        <Part title={t.detail.timeline}>
          <Timeline story={page} />
        </Part>
        <Part title={t.page.details}>
          <Facts page={page} />
          <SessionLink id={ticket.sessionId} />
        </Part>
      </div>
    </article>
  )
}
