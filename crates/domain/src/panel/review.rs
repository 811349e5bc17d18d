//! A Ticket's own page, and the results that wait for the operator.

use async_trait::async_trait;
use concierge_ports::inbound::panel::{Reviewing, Start};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::Ask;
use concierge_ports::inbound::views::cost::CostsBy;
use concierge_ports::inbound::views::panel::outside::{DecisionPage, TriggerPage};
use concierge_ports::inbound::views::panel::review::{Findings, TicketPage, Workload};
use concierge_ports::inbound::views::results::{Opened, ResultView};
use concierge_ports::inbound::views::revisions::{Comparison, RevisionPair};
use concierge_ports::records::ids::{SourceId, TicketId};
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::report::FollowUp;
use concierge_ports::records::result::{ResultPart, TEXT};
use concierge_ports::records::ticket::{Origin, Ticket};
use concierge_ports::records::time::Day;
use concierge_ports::store::traits::{SpendingQuery, TicketQuery};
use concierge_ports::why::{self, Locale};

use crate::concierge::Concierge;
use crate::costs::lines;
use crate::landing::{queue, record};
use crate::panel::{tickets, timeline};
use crate::projects::project;
use crate::reference::Reference;
use crate::results::view::why_left_out;
use crate::text::fence;
use crate::text::redactor::Redactor;
use crate::ticket::{attached, grants, plan_view};

const RESULTS_LISTED: usize = 50;

#[async_trait]
impl Reviewing for Concierge {
    async fn page(&self, id: &TicketId, locale: Locale) -> Result<TicketPage, Error> {
        let ticket = self.ticket(id).await?;
        let redactor = self.redactor(locale).await?;
        let whole = |text: &String| redactor.clip(text, usize::MAX);
        let review = ticket.state.review.latest.as_ref().map(|opinion| Findings {
            verdict: opinion.verdict,
            summary: redactor.why(&opinion.summary, usize::MAX),
            findings: opinion.findings.iter().map(whole).collect(),
            overruled: opinion.overruled,
            model: ticket.state.review.model.clone(),
        });
        let successor = if ticket.is_open() { None } else { self.unsettled_successor(id).await? };
        let whole_result = self.whole_result(&ticket, &redactor).await?;
        let newest = whole_result.as_ref().map(|result| result.newest.clone()).filter(|newest| newest != id);
        let mut row = tickets::row(&self.settings, &redactor, &ticket);
        self.queue_activities(std::slice::from_ref(&ticket)).await?.show(&redactor, id, row.landing.as_mut());
        Ok(TicketPage {
            story: self.timeline_of(id, locale).await?,
            generated_at: self.ports.clock.now(),
            ticket: row,
            request: whole(&self.as_asked(&ticket).await?),
            attachments: attached::listed(ticket.state.attachments.iter(), locale),
            text: self.whole_summary(&ticket).await?,
            review,
            whole_result,
            plan: plan_view::plan(&ticket, &|why| redactor.why(why, usize::MAX)),
            follow_ups: ticket
                .state
                .follow_ups
                .iter()
                .map(|each| FollowUp { text: whole(&each.text), ..each.clone() })
                .collect(),
            continued_as: newest.filter(|_| !ticket.is_open()).or(successor.map(|later| later.id)),
            is_stored: self.store().result(id).await?.is_some(),
            outside: crate::ticket::outside::is_outside(&ticket),
            refused: grants::lines(&self.settings, &ticket).iter().map(whole).collect(),
        })
    }

    async fn contents(&self, ticket: &TicketId, locale: Locale) -> Result<ResultView, Error> {
        self.result_in(ticket, locale).await
    }

    async fn part(&self, ticket: &TicketId, part: ResultPart) -> Result<(String, Vec<u8>), Error> {
        match part {
            ResultPart::Diff => Ok((TEXT.into(), self.result_diff(ticket).await?.content)),
            ResultPart::CheckLog => Ok((TEXT.into(), self.result_check_log(ticket).await?.content)),
            ResultPart::File(path) => {
                let Opened { about, content } = self.result_file(ticket, &path).await?;
                match about.file.left_out.map(why_left_out) {
                    Some(why) => Err(Error::Invalid(why::result_has_only_name(why))),
                    None => Ok((about.file.kind.unwrap_or_default(), content)),
                }
            }
            ResultPart::Picture(object) => self.result_picture(ticket, &object).await,
            ResultPart::SincePrevious
            | ResultPart::QueueManifest
            | ResultPart::QueueLog
            | ResultPart::LandedDiff
            | ResultPart::Piece(_)
            | ResultPart::Seal => Err(Error::Invalid(why::not_a_result_part())),
        }
    }

    async fn comparison(&self, ticket: &TicketId, pair: RevisionPair) -> Result<Comparison, Error> {
        let Opened { about, content } = self.compare_revisions(ticket, pair).await?;
        Ok(Comparison { changes: about, diff: String::from_utf8_lossy(&content).into_owned() })
    }

    async fn triggers(
        &self,
        source: SourceId,
        search: String,
        start: Start,
        locale: Locale,
    ) -> Result<TriggerPage, Error> {
        self.trigger_page(source, &search, start, locale).await
    }

    async fn decisions(&self, search: String, page: u32, locale: Locale) -> Result<DecisionPage, Error> {
        self.decision_page(&search, page, locale).await
    }

    async fn file(&self, ask: Ask) -> Result<TicketId, Error> {
        self.file_from_panel(ask).await
    }
}

/// The Ticket that this one continues. A worker for the merge queue does not count as continuing one.
fn carries_on(ticket: &Ticket) -> Option<&TicketId> {
    ticket.state.continues.as_ref().filter(|_| ticket.state.resolves.is_none())
}

impl Concierge {
    /// The latest Ticket that continues this one and is open, or else has a result that waits, or else one that lands.
    async fn unsettled_successor(&self, id: &TicketId) -> Result<Option<Ticket>, Error> {
        let mut successors = Vec::new();
        for edge in self.store().edges_to(&Reference::ticket(id).to_string(), u32::MAX).await? {
            if let Ok(Reference::Ticket(later)) = edge.from.parse() {
                successors.extend(self.store().ticket(&later).await?.filter(|later| carries_on(later) == Some(id)));
            }
        }
        let waits = |later: &Ticket| record::is_in(later, LandingState::Waiting);
        successors.retain(|later| later.is_open() || waits(later) || record::is_in(later, LandingState::Landing));
        Ok(successors.into_iter().max_by_key(|later| (later.is_open(), waits(later), later.ended_at())))
    }

    pub(super) async fn workload(&self, redactor: &Redactor, since: Day) -> Result<Workload, Error> {
        let row = |ticket| tickets::row(&self.settings, redactor, ticket);
        let mut landing = self.store().tickets(TicketQuery::Landing(LandingState::Landing), u32::MAX).await?;
        let waiting = self.store().tickets(TicketQuery::Landing(LandingState::Waiting), u32::MAX).await?;
        queue::sort(&mut landing);
        landing.sort_by_key(|ticket| project::name(ticket).map(str::to_lowercase));
        let activities = self.queue_activities(&landing).await?;
        let mut queued: Vec<_> = landing.iter().map(row).collect();
        for each in &mut queued {
            activities.show(redactor, &each.id, each.landing.as_mut());
        }
        let spending =
            self.store().spending(SpendingQuery { from: Some(since.start), ..SpendingQuery::default() }).await?;
        Ok(Workload {
            to_review_total: waiting.len(),
            to_review: waiting.iter().rev().take(RESULTS_LISTED).map(row).collect(),
            landing: queued,
            schedules: self.schedule_rows(redactor).await?,
            costs: lines::grouped(&self.settings, &*self.ports.clock, &spending, CostsBy::Day),
            notes: self.list_notes(None).await?,
            projects: self.projects().await?.into_keys().collect(),
            models: self.models().await?.into_iter().map(|model| model.name).collect(),
        })
    }

    /// The request without a handover or a fence around it.
    pub(super) async fn as_asked(&self, ticket: &Ticket) -> Result<String, Error> {
        let mut first = ticket.clone();
        // The JavaScript plugin kept no task apart from its handover.
        while let (None, Some(earlier)) = (&first.state.task, &first.reopened_from)
            && let Some(earlier) = self.store().ticket(earlier).await?
        {
            first = earlier;
        }
        let request = self.task_of(&first).await?;
        Ok(if ticket.origin == Origin::Source { timeline::unfenced(&request) } else { fence::unwrap(&request) })
    }
}
