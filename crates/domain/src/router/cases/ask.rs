//! `superagent_ask`: a request joins an open Ticket or opens one.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::Ask;
use concierge_ports::inbound::views::answers::{Asked, Routed, Sent};
use concierge_ports::records::attachment::Attachment;
use concierge_ports::records::goal::Goal;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::{AskBatch, AskMemo, Router, RouterId};
use concierge_ports::records::ticket::{Hold, Origin, Status, Ticket};
use concierge_ports::records::time::LocalTime;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::concierge::{Concierge, retrying};
use crate::goals::proposal;
use crate::landing::{order, record, revision};
use crate::projects::{base, project};
use crate::router::{control, follow_up, handover, routing};
use crate::ticket::filing::{self, Request};
use crate::ticket::{artefact, attached, comments, goal, holds, messages, model, not_before, repeats, state, view};
use crate::work::after;
use crate::{limits, text};

const NEAR_MATCHES: usize = 5;
/// How many of the Threads that a request links to are followed, for each Source.
const THREADS_FOLLOWED: usize = 10;

enum Destination {
    Repeat(Ticket),
    Join(Ticket),
    New { near: Vec<Ticket> },
}

impl Concierge {
    pub(crate) async fn file_ask(&self, caller: &Caller, ask: &Ask) -> Result<Asked, Error> {
        let filer = self.as_router(caller).await?;
        limits::required_text("text", &ask.text)?;
        if ask.ticket_id.is_some() && never_joins(ask) {
            let message = why::join_or_open();
            return Err(Error::Invalid(message));
        }
        if ask.after.len() > limits::AFTER {
            return Err(Error::Invalid(why::too_many_dependencies(limits::AFTER)));
        }
        base::validate(ask)?;
        if ask.land {
            holds::require_operator(caller.is_attended(), &why::to_land())?;
        }
        let mut ask = ask.clone();
        self.scrub([&mut ask.text].into_iter().chain(&mut ask.title)).await?;
        if let Some(name) = &mut ask.project {
            *name = project::named(&self.projects().await?, name)?.0.clone();
        }
        if let Some(name) = &mut ask.model {
            *name = self.choose_model(name).await?;
        }
        let ask = &ask;
        let start = ask.not_before.as_ref().map(|time| not_before::read(&*self.ports.clock, time)).transpose()?;
        let files = &self.store_files(caller, &ask.files).await?;
        let (routed, batch) =
            match retrying(|| self.route(filer.as_ref(), ask, start.as_ref(), files, caller.is_attended())).await {
                Err(Error::Refused(refusal))
                    if ![Reason::OperatorNeeded, Reason::BeingLanded, Reason::PartOfGoal].contains(&refusal.reason) =>
                {
                    let message = refusal.message;
                    let routed = match (refusal.reason, ask.ticket_id.clone().zip(refusal.ticket_status)) {
                        (Reason::ClosedTicket, Some((ticket_id, status))) => {
                            Routed::ClosedTicket { ticket_id, status, message }
                        }
                        _ => Routed::UnknownTicket { message },
                    };
                    (routed, AskBatch::default())
                }
                outcome => outcome?,
            };
        let request_id = format!("ask-{}", self.draft().hex(8));
        Ok(Asked { routed, request_id, overview: self.overview(batch.asks).await? })
    }

    async fn route(
        &self,
        filer: Option<&RouterId>,
        ask: &Ask,
        start: Option<&LocalTime>,
        files: &[Attachment],
        is_attended: bool,
    ) -> Result<(Routed, AskBatch), Error> {
        // The Router's row is read first and written with the Change, so that each ask sees all earlier ones.
        let mut router = match filer {
            Some(filer) => Some(self.router(filer).await?),
            None => None,
        };
        let destination = self.destination(filer, ask, files).await?;
        let slots = self.slots().await?.free();
        let mut draft = self.draft();
        let batch = router.as_mut().map(|router| join_batch(&mut draft, router)).unwrap_or_default();
        let (ticket_id, routed) = match destination {
            Destination::Repeat(mut ticket) => {
                if ask.review && ticket.is_open() && !std::mem::replace(&mut ticket.state.review.is_asked, true) {
                    draft.save(&mut ticket);
                    self.commit(draft).await?;
                }
                let status = ticket.status();
                let id = ticket.id;
                let message =
                    format!("this request was just filed as ticket {id}; pass new: true to have it done twice");
                return Ok((Routed::Duplicate { ticket_id: id, status, message }, batch));
            }
            Destination::Join(mut ticket) => {
                ticket.state.filers.extend(filer.filter(|filer| !ticket.state.filers.contains(filer)).cloned());
                ticket.priority = ask.priority.unwrap_or(ticket.priority);
                ticket.state.review.is_asked |= ask.review;
                if ask.continues.is_some() {
                    revision::withdraw_order(&mut ticket);
                }
                if let Some(name) = &ask.model {
                    control::change_model(&mut draft, &mut ticket, name)?;
                }
                comments::add(&mut draft, &mut ticket, &ask.comments);
                let text = attached::add_to_message(&mut ticket, &ask.text, files)?;
                let mut delivery = follow_up::send(&mut draft, &mut ticket, &text, is_attended)?;
                if let Some(start) = start {
                    if ticket.has(Hold::NotBefore) {
                        holds::require_operator(is_attended, &why::to_change_time())?;
                    }
                    not_before::wait_until(&mut draft, &mut ticket, start);
                    delivery = messages::delivery(&ticket);
                }
                if ask.land {
                    self.land_when_done(&mut draft, &mut ticket, filer).await?;
                }
                let sent = Box::new(Sent { delivery, ticket: view::ticket(&self.settings, &ticket), slots });
                (ticket.id.clone(), Routed::Thread { ticket_id: ticket.id, ok: true, sent })
            }
            Destination::New { near } => {
                let mut ticket = self.open_asked(&mut draft, filer, ask, is_attended).await?;
                attached::add(&mut ticket, files)?;
                comments::add(&mut draft, &mut ticket, &ask.comments);
                draft.save(&mut ticket);
                if let Some(start) = start {
                    not_before::wait_until(&mut draft, &mut ticket, start);
                }
                if ask.land {
                    self.land_when_done(&mut draft, &mut ticket, filer).await?;
                }
                let when = state::awaited_time(&ticket).map(|time| format!(", to start on {time}")).unwrap_or_default();
                let status = ticket.status();
                let id = ticket.id;
                let near_matches = near.iter().take(NEAR_MATCHES).map(view::line).collect();
                let message = format!("queued ticket {id}{when}");
                let batch = batch.number;
                (id.clone(), Routed::NewTicket { ticket_id: id, status, slots, batch, message, near_matches })
            }
        };
        if let Some(filer) = filer {
            draft.write(Write::ForgetAsks { router: filer.clone(), before: draft.now - repeats::WINDOW });
            for digest in [fingerprint(ask, files)].into_iter().chain(self.call.clone()) {
                let memo = AskMemo { router: filer.clone(), digest, ticket_id: ticket_id.clone(), at: draft.now };
                draft.write(Write::RememberAsk(memo));
            }
        }
        self.commit(draft).await?;
        Ok((routed, batch))
    }

    async fn destination(
        &self,
        filer: Option<&RouterId>,
        ask: &Ask,
        files: &[Attachment],
    ) -> Result<Destination, Error> {
        if let Some((filer, call)) = filer.zip(self.call.as_deref())
            && let Some(id) = self.just_asked(filer, call).await?
        {
            return Ok(Destination::Repeat(self.ticket(&id).await?));
        }
        if let Some(id) = &ask.ticket_id {
            let ticket = self.ticket(id).await?;
            if !base::suits(&ticket, ask) {
                return Err(Error::Invalid(why::base_cannot_change(id)));
            }
            return Ok(Destination::Join(ticket));
        }
        if let Some(filer) = filer.filter(|_| !ask.new)
            && let Some(id) = self.just_asked(filer, &fingerprint(ask, files)).await?
            && let Some(ticket) = self.if_open(&id).await?
        {
            return Ok(Destination::Repeat(ticket));
        }
        // A result has one line of revisions, so further changes go to the Ticket that is making the next.
        if let Some(id) = &ask.continues
            && let Some(named) = self.store().ticket(id).await?.filter(|named| !named.is_open())
            && let Some(reviser) = self.open_reviser(named).await?
            && !ask.plan
            && base::suits(&reviser, ask)
            && ask.project.as_deref().is_none_or(|name| project::name(&reviser) == Some(name))
        {
            if !ask.after.is_empty() {
                return Err(Error::Invalid(why::revision_under_way(&reviser.id)));
            }
            return Ok(Destination::Join(reviser));
        }
        // Joining would make another job wait too.
        if never_joins(ask) || ask.not_before.is_some() {
            return Ok(Destination::New { near: Vec::new() });
        }
        if let Some(ticket) = self.by_quoted_thread(&ask.text).await?.filter(|ticket| base::suits(ticket, ask)) {
            return Ok(Destination::Join(ticket));
        }
        let wanted = artefact::named_in(&ask.text);
        let query = TicketQuery::WithArtefact(artefact::keys(&wanted));
        let near = self.store().tickets(query, routing::CANDIDATES).await?;
        Ok(routing::by_artefact(&wanted, ask.project.as_deref(), &near)
            .filter(|ticket| base::asked(ticket) == ask.base.as_deref())
            .filter(|ticket| {
                ask.model.as_ref().is_none_or(|list| {
                    ticket.state.model.as_ref() == Some(list) || model::names(list).eq(model::all(ticket))
                })
            })
            .cloned()
            .map_or(Destination::New { near }, Destination::Join))
    }

    /// The Ticket that the ask or the call with that digest has just led to.
    async fn just_asked(&self, filer: &RouterId, digest: &str) -> Result<Option<TicketId>, Error> {
        let memo = self.store().ask_memo(filer, digest).await?;
        Ok(memo.filter(|memo| self.ports.clock.now().since(memo.at) < repeats::WINDOW).map(|memo| memo.ticket_id))
    }

    async fn by_quoted_thread(&self, text: &str) -> Result<Option<Ticket>, Error> {
        for prefix in routing::thread_prefixes(text) {
            let followed = self.store().open_subscriptions(prefix).await?;
            if let Some(quoted) = followed.iter().find(|subscription| routing::quotes(text, subscription)) {
                return self.if_open(&quoted.ticket_id).await;
            }
        }
        Ok(None)
    }

    async fn if_open(&self, id: &TicketId) -> Result<Option<Ticket>, Error> {
        Ok(self.store().ticket(id).await?.filter(|ticket| ticket.is_open()))
    }

    async fn open_asked(
        &self,
        draft: &mut Draft<'_>,
        filer: Option<&RouterId>,
        ask: &Ask,
        is_attended: bool,
    ) -> Result<Ticket, Error> {
        let request = Request { text: &ask.text, title: ask.title.as_deref(), filer, ..Request::default() };
        let mut ticket = filing::open(draft, &request);
        draft.log(LogKind::RouterNewTicket, &ticket.id, Why::default());
        ticket.priority = ask.priority.unwrap_or_default();
        ticket.state.review.is_asked = ask.review;
        if let Some(name) = ask.model.clone() {
            model::choose(&mut ticket, name);
        }
        let mut project = ask.project.clone();
        for id in &ask.after {
            let earlier = self.ticket(id).await?;
            goal::refuse_step(&earlier)?;
            project = project.or_else(|| project::name(&earlier).filter(|_| ask.continues.is_none()).map(Into::into));
        }
        if let Some(id) = ask.continues.as_ref().filter(|_| project.is_none() && ask.base.is_some()) {
            project = project::name(&self.ticket(id).await?).map(Into::into);
        }
        if let Some(name) = project {
            project::assign(draft, &mut ticket, name);
        }
        base::choose(&mut ticket, ask.base.as_deref())?;
        let mut earlier = ask.after.clone();

        if let Some(id) = &ask.continues {
            let predecessor = self.ticket(id).await?;
            if predecessor.is_open() {
                let message = why::continues_open_ticket(id, predecessor.status().why());
                return Err(Error::Invalid(message));
            }
            let has_steps = goal::is_planning(&predecessor)
                && predecessor.state.goal.as_ref().is_some_and(|it| !it.steps.is_empty());
            if predecessor.status() != Status::Done && (has_steps || predecessor.state.reverts.is_some()) {
                return Err(Error::Invalid(why::reopen_instead(id)));
            }
            // Continuing a failure is a reopen by another name.
            if predecessor.status() != Status::Done {
                ticket.state.unattended_reopens = handover::count_restart(&predecessor, is_attended)?;
            }
            let holder = self.holder_of(predecessor.clone()).await?;
            self.require_awaited_by_goal(&holder).await?;
            // A goal follows a step to its revision and to its reopening, and to nothing else.
            if holder.state.landing.is_none() {
                goal::refuse_step(&holder)?;
            }
            self.continue_from(draft, &mut ticket, predecessor).await?;
            if ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.from.is_some()) {
                order::require_still(&holder)?;
            }
            if ticket.state.revises.is_some() {
                if record::is_in(&holder, LandingState::Landing) {
                    holds::require_operator(is_attended, &why::revise_queued_result())?;
                }
                earlier = self.order_revision(&holder.id, &ask.after).await?;
            }
        }
        if ask.plan {
            proposal::require_plannable(&ticket).map_err(|refusal| Error::Invalid(refusal.message))?;
            if ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.from.is_some()) {
                return Err(Error::Invalid(why::result_cannot_plan()));
            }
            ticket.state.goal = Some(Box::new(Goal { is_asked: true, ..Goal::default() }));
        }
        after::wait_for(draft, &mut ticket, earlier);
        for source in self.store().sources().await?.iter().filter(|source| source.enabled) {
            let linked = self.kind(&source.kind).map(|kind| kind.threads_in(source, &ask.text)).unwrap_or_default();
            for thread in linked.iter().take(THREADS_FOLLOWED) {
                filing::subscribe(draft, &ticket.id, &source.thread_key(thread), Origin::Router);
            }
        }
        ticket.state.spend.token_budget = ask.budget_tokens;
        draft.save(&mut ticket);
        Ok(ticket)
    }
}

fn never_joins(ask: &Ask) -> bool {
    ask.new || ask.plan || ask.continues.is_some() || !ask.after.is_empty()
}

/// The digest by which a repeated ask is recognised. The same words with another Ticket, project, base, model, time or
/// file are another ask.
fn fingerprint(ask: &Ask, files: &[Attachment]) -> String {
    let parts = serde_json::json!([ask.text.trim(), ask.ticket_id, ask.continues, ask.project, ask.after]);
    let model = ask.model.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
    let [base, time] = [&ask.base, &ask.not_before].map(|part| part.as_deref().unwrap_or_default());
    text::digest(&format!(
        "{parts}{base}{model}{time}{}{}",
        if ask.plan { "plan" } else { "" },
        attached::digests(files)
    ))
}

fn join_batch(draft: &mut Draft, router: &mut Router) -> AskBatch {
    let AskBatch { number, asks, last_ask_at } = router.state.batch;
    let goes_on = number > 0 && draft.now.since(last_ask_at) < draft.settings.router_batch;
    let (number, asks) = if goes_on { (number, asks + 1) } else { (number + 1, 1) };
    router.state.batch = AskBatch { number, asks, last_ask_at: draft.now };
    draft.save_router(router);
    router.state.batch
}
