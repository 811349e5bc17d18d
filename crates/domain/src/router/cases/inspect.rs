//! Looking at the work without changing it.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::{OpenLine, OpenQuestion, Overview, Situation, TicketDetail, TicketView};
use concierge_ports::inbound::views::sources::SourceBrief;
use concierge_ports::records::channel::OutboundState;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::{Hold, Need, Status};
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::Locale;

use crate::concierge::Concierge;
use crate::text;
use crate::ticket::{plan_view, view};

const OVERVIEW_OPEN: u32 = 10;
const OVERVIEW_CLOSED: u32 = 5;
const OVERVIEW_SOURCES: usize = 10;
const OVERVIEW_MESSAGES: u32 = 5;
const OVERVIEW_ALERTS: usize = 2;
/// How many of the latest reports, messages and log lines a Ticket's detail has.
const DETAIL_ROWS: u32 = 500;
const ATTENTION_LISTED: u32 = 50;
const QUESTION_CHARS: usize = 2000;

impl Concierge {
    pub(crate) async fn overview(&self, batch_pending: u32) -> Result<Overview, Error> {
        let store = self.store();
        let mut open = Vec::new();
        for ticket in store.tickets(TicketQuery::Open, OVERVIEW_OPEN).await? {
            open.push(OpenLine { ticket: view::line(&ticket), threads: store.subscriptions(&ticket.id).await?.len() });
        }
        let counts = store.open_counts().await?;
        let alerts = store.alerts().await?;
        Ok(Overview {
            slots: self.slots().await?,
            batch_pending,
            projects: self.projects().await?.into_keys().collect(),
            sources: store.sources().await?.into_iter().take(OVERVIEW_SOURCES).map(brief).collect(),
            undelivered: store.outbounds(Some(OutboundState::Pending), OVERVIEW_MESSAGES).await?.len(),
            dropped: store.outbounds(Some(OutboundState::Dropped), OVERVIEW_MESSAGES).await?.len(),
            open,
            last_watchdog: self.last_watchdog().await?,
            open_total: counts.queued + counts.running,
            closed: store.tickets(TicketQuery::RecentlyClosed, OVERVIEW_CLOSED).await?.iter().map(view::line).collect(),
            attention: alerts
                .iter()
                .rev()
                .take(OVERVIEW_ALERTS)
                .map(|alert| text::clip(&alert.detail.english(), 300))
                .collect(),
        })
    }

    /// Lists Tickets, newest first.
    pub async fn list(&self, status: Option<Status>, offset: u32, limit: u32) -> Result<Vec<TicketView>, Error> {
        Ok(self
            .store()
            .tickets(TicketQuery::Newest { status, offset }, limit)
            .await?
            .iter()
            .map(|ticket| view::ticket(&self.settings, ticket))
            .collect())
    }

    pub async fn detail(&self, id: &TicketId) -> Result<TicketDetail, Error> {
        let ticket = self.ticket(id).await?;
        let redactor = self.redactor(Locale::English).await?;
        let mut seen = view::ticket(&self.settings, &ticket);
        self.queue_activities(std::slice::from_ref(&ticket)).await?.show(&redactor, id, seen.landing.as_mut());
        Ok(TicketDetail {
            ticket: seen,
            whole_result: self.whole_result(&ticket, &redactor).await?,
            plan: plan_view::plan(&ticket, &|why| redactor.why(why, usize::MAX)),
            directory: self.directory_of(&ticket),
            summary: self.whole_summary(&ticket).await?,
            result: self.stored_result(&ticket).await?,
            reports: self.store().reports(id, DETAIL_ROWS).await?,
            messages: self.store().messages(id, DETAIL_ROWS).await?,
            log: self.store().log(id, DETAIL_ROWS).await?,
        })
    }

    pub async fn situation(&self) -> Result<Situation, Error> {
        let merge_queues = self.merge_queues().await?;
        let waiting: usize = merge_queues.iter().map(|queue| queue.waiting.len()).sum();
        let limit = ATTENTION_LISTED.saturating_add(waiting as u32);
        let mut needy = self.store().tickets(TicketQuery::NeedingAttention, limit).await?;
        // Waiting results come last, so that many of them cannot push a question or a failure off the list.
        needy.sort_by_key(|ticket| ticket.needs == Some(Need::Result));
        needy.truncate(ATTENTION_LISTED as usize);
        let (tokens_today, cost_today) = self.spent_on_day(self.ports.clock.day_of(self.ports.clock.now())).await?;
        let mut questions = Vec::new();
        for ticket in needy.iter().filter(|ticket| ticket.has(Hold::Answer)) {
            let text = text::clip(&self.whole_summary(ticket).await?.unwrap_or_default(), QUESTION_CHARS);
            questions.push(OpenQuestion { ticket: ticket.id.clone(), text });
        }
        Ok(Situation {
            slots: self.slots().await?,
            hosts: self.hosts().await?,
            tickets: self.store().open_counts().await?,
            paused: self.store().installation().await?.state.paused_at.is_some(),
            tokens_today,
            cost_today,
            attention: needy.iter().map(view::line).collect(),
            questions,
            alerts: self.alerts_with_disk().await?,
            suggested_notes: self.list_notes(None).await?.suggestions,
            merge_queues,
        })
    }
}

fn brief(Source { id, kind, enabled, cursor, health, .. }: Source) -> SourceBrief {
    SourceBrief { id, kind, enabled, cursor, health: health.map_or("unknown", |health| health.state.into()) }
}
