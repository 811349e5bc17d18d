// The rows in a Router's chat. Titles and workers' words are shown as plain text.

import { useEffect, useState } from 'react'
import type { Locale, TicketRow } from '../api'
import { Bell } from '../parts/Bell'
import { askIn, readTicket } from '../state/client'
import { configuredLanguage } from '../state/language'
import { linkTo } from '../state/route'
import { STRINGS } from '../strings'
import { visible } from '../strings/format'
import type { News } from './news'

export function NewsRows({ news, harnessLanguage }: { news: News[]; harnessLanguage: Locale }) {
  const configured = configuredLanguage()
  const language = configured === 'auto' ? harnessLanguage : configured
  return (
    <ul className="cg-news" lang={STRINGS[language].locale} aria-label={STRINGS[language].title}>
      {news.map((each, index) => (
        <Row key={index} news={each} language={language} />
      ))}
    </ul>
  )
}

/** Asks the engine for what the log lacks: a title, or its findings and the reason for a failure in the operator's language. */
function useTicket({ ticket: id, title, kind, hasFindings }: News, language: Locale) {
  const [ticket, setTicket] = useState<TicketRow>()
  const isNeeded = title === undefined || kind === 'ticket_failed' || hasFindings
  useEffect(() => {
    if (!isNeeded) return
    askIn(language)
    void readTicket(id).then(({ value }) => setTicket(value?.ticket))
  }, [id, isNeeded, language])
  return ticket
}

function Row({ news, language }: { news: News; language: Locale }) {
  const t = STRINGS[language].chat
  const ticket = useTicket(news, language)
  const text = news.kind === 'ticket_failed' ? (ticket?.failure ?? news.error) : news.quote
  const { proof, landing } = (news.hasFindings && ticket) || {}
  const findings = new Set([proof?.oldTests?.summary, proof?.summary, landing?.state === 'waiting' && landing.why])
  return (
    <li data-news={news.kind}>
      <p>
        <Bell size={14} /> <strong>{t.headings[news.kind]}</strong>{' '}
        <a href={linkTo(news.ticket)}>
          {news.ticket} {visible(news.title ?? ticket?.title ?? '')}
        </a>
      </p>
      {text && <blockquote>{visible(text)}</blockquote>}
      {[...findings].map(finding => finding && <p key={finding}>{visible(finding)}</p>)}
      {news.isCut && <a href={linkTo(news.ticket)}>{t.readAll}</a>}
    </li>
  )
}
