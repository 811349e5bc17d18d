//! The panel's overview, and one Ticket's timeline.

use std::sync::{Arc, PoisonError};

use async_trait::async_trait;
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::notes::{NoteAction, NoteOrder, NotesView};
use concierge_ports::inbound::panel::Panel;
use concierge_ports::inbound::panel_query::{Act, PanelQuery, Receipt, Undo};
use concierge_ports::inbound::projects::{ProjectAction, ProjectOrder, ProjectsView};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::stats::{Stats, StatsQuery};
use concierge_ports::inbound::tools::ScheduleOrder;
use concierge_ports::inbound::views::panel::outside::{AssessmentCounts, Channels, DecisionRow, SourceRow};
use concierge_ports::inbound::views::panel::page::{AttentionItem, FileLimits, HostRow, PanelView};
use concierge_ports::inbound::views::panel::tickets::{TicketTimeline, WorkerRow};
use concierge_ports::inbound::views::sources::PolicyLine;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::installation::Tally;
use concierge_ports::records::source::{Health, HealthState};
use concierge_ports::records::trigger::Disposition;
use concierge_ports::store::board::Board;
use concierge_ports::store::traits::TriggerQuery;
use concierge_ports::why::{self, Locale};

use crate::concierge::Concierge;
use crate::limits;
use crate::panel::lists::Plan;
use crate::panel::{outside, tickets, timeline};
use crate::projects::reach::Via;
use crate::sources::delivery;
use crate::text::redactor::Redactor;
use crate::ticket::filing;

const TRIGGERS_LISTED: u32 = 5;
const FILTERED_LISTED: u32 = 10;
const DECISIONS_LISTED: u32 = 40;
/// How many of the latest messages, reports and log lines a timeline has, each.
const TIMELINE_ROWS: u32 = 100;
/// A long message may be megabytes, so after this many the rest show as their summaries.
const TIMELINE_BLOBS: usize = 5;
const FILE_LIMITS: FileLimits = FileLimits {
    files: limits::ATTACHMENTS,
    bytes_each: limits::ATTACHMENT_BYTES,
    bytes_together: limits::ATTACHED_BYTES,
};

#[async_trait]
impl Panel for Concierge {
    async fn view(&self, query: PanelQuery) -> Result<PanelView, Error> {
        limits::at_most(why::search_words(), &query.search, limits::SEARCH_CHARS)?;
        let store = self.store();
        let now = self.ports.clock.now();
        let plan = Plan::new(&*self.ports.clock, now, &query);
        let board = store.board(plan.query.clone()).await?;
        let redactor = self.redactor(query.locale).await?;
        let hosts = self.host_rows(&board).await?;
        let policy = self.policy().await?;
        let tallies = store.tallies().await?;
        let slot_limit = match hosts.is_empty() {
            true => self.settings.concurrency,
            false => hosts.iter().filter(|host| host.alive).fold(0, |sum, host| host.limit.saturating_add(sum)),
        };
        let [accepted, ignored, deferred] =
            [Tally::Accepted, Tally::Ignored, Tally::Deferred].map(|tally| tallies.get(&tally).copied().unwrap_or(0));
        let sources = self.source_rows(&redactor).await?;
        let [pending, dropped] = [&board.pending, &board.dropped].map(|messages| {
            messages.items.iter().map(|message| outside::delivery(&redactor, message, &sources)).collect()
        });
        let (tokens_today, cost_today) = self.spent_on_day(plan.today).await?;
        let paused = store.installation().await?.state.paused_at.is_some();
        Ok(PanelView {
            generated_at: now,
            range: query.range,
            attention: self.attention_items(&redactor, &board).await?,
            kpi: plan.kpi(&board, slot_limit),
            counts: plan.counts(&board),
            charts: plan.charts(&board),
            tickets: board.lists[0]
                .items
                .iter()
                .map(|ticket| tickets::row(&self.settings, &redactor, ticket))
                .collect(),
            page: plan.page(&board),
            workers: self.worker_rows(&redactor, &board).await,
            hosts,
            paused,
            tokens_today,
            cost_today,
            sources,
            decisions: self.decision_rows(&redactor).await?,
            channels: Channels { pending, dropped, page: plan.delivery_page(&board) },
            policy: PolicyLine { revision: policy.revision, origin: policy.origin },
            intake: self.intake_counts().await?,
            assessment: AssessmentCounts { accepted, ignored, deferred },
            workload: self.workload(&redactor, plan.first_day()).await?,
            inbox: self.inbox(&redactor, paused).await?,
            file_limits: FILE_LIMITS,
        })
    }

    async fn manage_notes(&self, order: NoteOrder) -> Result<NotesView, Error> {
        if order.action != NoteAction::List {
            self.require_actions()?;
        }
        self.take_note_order(&Caller::Operator, order).await
    }

    async fn manage_projects(&self, order: ProjectOrder) -> Result<ProjectsView, Error> {
        if order.action != ProjectAction::List {
            self.require_actions()?;
        }
        self.take_project_order(&Caller::Operator, Via::Harness, &order).await
    }

    async fn manage_schedule(&self, order: ScheduleOrder) -> Result<(), Error> {
        self.change_schedule_from_panel(order).await
    }

    async fn figures(&self, query: StatsQuery) -> Result<Stats, Error> {
        self.stats(query).await
    }

    async fn act(&self, act: Act) -> Result<Option<Undo>, Error> {
        self.refresh_projects().await?;
        self.take_undoable_action(act).await
    }

    async fn undo(&self, undo: Undo) -> Result<(), Error> {
        self.take_back(&undo).await
    }

    async fn can_undo(&self, undo: Undo) -> Result<bool, Error> {
        self.still_stands(&undo).await
    }

    fn for_key(&self, key: &str) -> Arc<dyn Panel> {
        Arc::new(self.with_receipt(key))
    }

    async fn receipt(&self, key: &str) -> Result<Option<Receipt>, Error> {
        self.stored_receipt(key).await
    }

    async fn waiting_count(&self) -> Result<u64, Error> {
        self.count_waiting().await
    }
}

impl Concierge {
    pub(super) async fn timeline_of(&self, id: &TicketId, locale: Locale) -> Result<TicketTimeline, Error> {
        let store = self.store();
        let ticket = self.ticket(id).await?;
        let mut messages = Vec::new();
        let mut opened = 0;
        for mut message in store.messages(id, TIMELINE_ROWS).await? {
            opened += usize::from(message.blob_id.is_some());
            let text = match &message.blob_id {
                _ if ticket.reopened_from.is_some() && message.id == filing::request_id(id) => {
                    Some(self.as_asked(&ticket).await?)
                }
                Some(blob) if opened > TIMELINE_BLOBS => store.blob_summary(blob).await?,
                Some(blob) => store.blob(blob).await?.map(|blob| blob.content),
                None => message.text.take(),
            };
            messages.push((message, text.unwrap_or_default()));
        }
        let reports = store.reports(id, TIMELINE_ROWS).await?;
        let log = store.log(id, TIMELINE_ROWS).await?;
        Ok(TicketTimeline {
            directory: ticket.started_at.map(|_| self.directory_of(&ticket)),
            timeline: timeline::timeline(&self.redactor(locale).await?, &ticket, &messages, &reports, &log),
            truncated: [messages.len(), reports.len(), log.len()].contains(&(TIMELINE_ROWS as usize)),
        })
    }

    async fn attention_items(&self, redactor: &Redactor, board: &Board) -> Result<Vec<AttentionItem>, Error> {
        let mut items: Vec<_> =
            board.lists[1].items.iter().filter_map(|each| tickets::attention(redactor, each)).collect();
        for alert in self.store().alerts().await?.into_iter().rev() {
            let message = match delivery::alerted(&alert.id) {
                Some(id) => self.store().outbound(&id).await?,
                None => None,
            };
            items.push(outside::attention(redactor, alert, message));
        }
        Ok(items)
    }

    async fn worker_rows(&self, redactor: &Redactor, board: &Board) -> Vec<WorkerRow> {
        let mut rows = Vec::new();
        for (host, ticket) in &board.slots {
            let seen = match ticket.session_id.as_ref().filter(|_| *host == self.settings.host) {
                Some(session) => self.ports.sessions.observe(session).await.ok(),
                None => None,
            };
            rows.push(tickets::worker(&self.settings, redactor, host, ticket, seen));
        }
        rows
    }

    async fn host_rows(&self, board: &Board) -> Result<Vec<HostRow>, Error> {
        let hosts = Some(self.hosts().await?).filter(|hosts| hosts.len() > 1).unwrap_or_default();
        let rows = hosts.into_iter().map(|host| {
            let used = board.slots.iter().filter(|(on, _)| *on == host.id).count();
            HostRow { id: host.id, alive: host.alive, used, limit: host.slots.limit }
        });
        Ok(rows.collect())
    }

    async fn source_rows(&self, redactor: &Redactor) -> Result<Vec<SourceRow>, Error> {
        let mut rows = Vec::new();
        for mut source in self.store().sources().await? {
            // A Source that is posted to is never polled, so nothing else records its health.
            if source.enabled
                && let Err(detail) = self.access(source.clone()).await
            {
                source.health =
                    Some(Health { state: HealthState::Error, detail, at: self.ports.clock.now(), failures: 0 });
            }
            let refused = self.refusals.lock().unwrap_or_else(PoisonError::into_inner).get(&source.id).cloned();
            let of = |disposition| TriggerQuery::Of { source: Some(source.id.clone()), disposition };
            let recent = self.store().triggers(of(None), TRIGGERS_LISTED).await?;
            let filtered = self.store().triggers(of(Some(Disposition::Filtered)), FILTERED_LISTED).await?;
            rows.push(outside::source(redactor, source, &recent, &filtered, refused));
        }
        Ok(rows)
    }

    async fn decision_rows(&self, redactor: &Redactor) -> Result<Vec<DecisionRow>, Error> {
        let mut rows = Vec::new();
        for decision in self.store().decisions(DECISIONS_LISTED).await? {
            let trigger = self.store().trigger(&decision.trigger_id).await?;
            rows.push(outside::decision(redactor, decision, trigger.as_ref()));
        }
        Ok(rows)
    }
}
