//! The operator's `revert`, and recording that a landed result is off the base again.

use std::collections::BTreeSet;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason, Refusal};
use concierge_ports::inbound::views::answers::Controlled;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::{LandingState, ResultState, Reverts};
use concierge_ports::records::life::FinalStep;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::{Origin, Priority, Ticket};
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, result};
use crate::concierge::{Concierge, retrying};
use crate::landing::{order, queue, record, resolver};
use crate::projects::{project, revert};
use crate::reference::Reference;
use crate::ticket::filing::{self, Request};
use crate::ticket::machine::{self, Event};
use crate::ticket::{goal, outside, view};
use crate::work::after;
use crate::{limits, text};

/// How many of the latest landed results are searched for those that were built on one.
const SEARCHED: u32 = 500;

/// Every Ticket that has worked on the result.
fn tickets_of(holder: &Ticket) -> BTreeSet<&TicketId> {
    let landing = holder.state.landing.iter();
    let others = landing.flat_map(|landing| landing.revisions().map(|it| &it.ticket).chain(&landing.workers));
    others.chain([&holder.id]).collect()
}

impl Concierge {
    /// Files a Ticket whose result takes the landed one back, and returns that Ticket.
    pub async fn revert(&self, caller: &Caller, id: &TicketId, reason: Option<&str>) -> Result<Controlled, Error> {
        let through = self.for_operator(caller, &why::to_revert()).await?;
        let reason = reason.map(str::trim).filter(|reason| !reason.is_empty());
        limits::at_most("reason", reason.unwrap_or_default(), limits::LEAD_CHARS)?;
        retrying(|| async {
            let holder = self.last_holder(&self.ticket(id).await?).await?;
            goal::refuse_step(&holder)?;
            let mut draft = self.draft();
            let mut reverts = Vec::<Ticket>::new();
            let mut message = String::new();
            for mut each in self.reverted_together(&holder).await? {
                if each.id != holder.id
                    && !(record::is_in(&each, LandingState::Landed) && record::is_in(&holder, LandingState::Landed))
                {
                    continue;
                }
                let mut revert = self.revert_result(&mut draft, &mut each, through.as_ref(), reason).await?;
                if let Some(before) = reverts.last().filter(|_| revert.life.final_step() == Some(&FinalStep::Revert)) {
                    after::wait_for(&mut draft, &mut revert, vec![before.id.clone()]);
                    message += "After that, ";
                }
                message += &format!("{} reverts {} on {}. ", revert.id, each.id, record::base_name(&each));
                reverts.push(revert);
            }
            message += "It has not landed yet; the Router is told when it has.";
            let own = reverts.iter().find(|it| project::name(it) == project::name(&holder));
            let later: Vec<_> = self.built_on(&holder).await?.iter().map(|later| later.id.to_string()).collect();
            if !later.is_empty() {
                message += &format!(" These landed results were built on it, and stay: {}.", later.join(", "));
            }
            self.commit(draft).await?;
            Ok(Controlled { message, ticket: own.map(|revert| view::ticket(&self.settings, revert)) })
        })
        .await
    }

    /// The landed results that are taken back together with this one, in their order. A goal goes before its results in
    /// other projects, and the reverts of those go in the opposite order.
    async fn reverted_together(&self, holder: &Ticket) -> Result<Vec<Ticket>, Error> {
        let first = self
            .ticket(
                holder.state.landing.iter().flat_map(|it| it.revisions()).next().map_or(&holder.id, |it| &it.ticket),
            )
            .await?;
        let mut group = vec![holder.clone()];
        for part in first.state.goal.iter().flat_map(|goal| goal.parts.iter().rev()) {
            group.push(self.last_holder(&self.latest_attempt(&part.ticket).await?).await?);
        }
        if let Some(reverts) = &first.state.reverts {
            for earlier in Box::pin(self.reverted_together(&self.ticket(&reverts.ticket).await?)).await? {
                if let Some(revert) =
                    earlier.state.landing.and_then(|it| it.revert).filter(|_| earlier.id != reverts.ticket)
                {
                    group.push(self.last_holder(&self.latest_attempt(&revert).await?).await?);
                }
            }
            if self.ticket(&reverts.ticket).await?.state.reverts.is_none() {
                group.reverse();
            }
        }
        Ok(group)
    }

    /// Returns the revert that is on its way already, or else a new one.
    async fn revert_result(
        &self,
        draft: &mut Draft<'_>,
        holder: &mut Ticket,
        through: Option<&RouterId>,
        reason: Option<&str>,
    ) -> Result<Ticket, Error> {
        let refusal =
            |reason, message| Refusal { ticket_status: Some(holder.status()), ..Refusal::new(reason, message) };
        let landing = match &holder.state.landing {
            Some(landing) if landing.code() == LandingState::Landed => landing.clone(),
            Some(landing) if landing.has_landed() => {
                return Err(refusal(Reason::Reverted, why::result_was_reverted(&holder.id)).into());
            }
            _ => return Err(refusal(Reason::NotLanded, why::not_landed(&holder.id)).into()),
        };
        if let Some(id) = &landing.revert {
            let mut earlier = self.latest_attempt(id).await?;
            if earlier.is_open() || record::is_unlanded(&earlier) {
                let mut worker = self.resolver_of(&earlier).await?;
                if !record::is_in(&earlier, LandingState::BeingRevised) {
                    order::land(draft, &mut earlier, worker.as_mut(), through)?;
                }
                return Ok(earlier);
            }
            resolver::call_off(draft, &mut earlier, through, why::queued_again());
        }
        let first = self.ticket(landing.earlier.first().map_or(&holder.id, |first| &first.ticket)).await?;
        let locale = text::ticket_locale(&first);
        let base = record::base_name(holder).to_owned();
        let place = result::landed_range(holder).map(|(from, to)| why::revert_range(from, to)).unwrap_or_default();
        let task =
            reason.map(why::revert_reason).into_iter().fold(why::revert_task(&holder.id, &base, place), why::two_lines);
        // A title from outside would lose its marker on this Ticket.
        let title = why::revert_title(if first.origin == Origin::Source { first.id.as_str() } else { &first.title });
        let request = Request {
            text: &task.words(locale),
            subject: Some(""),
            title: Some(&title.words(locale)),
            filer: through,
            ..Request::default()
        };
        let mut revert = filing::open(draft, &request);
        filing::forget_artefacts(draft, &mut revert);
        let is_there = queue::is_alive(&self.settings, &self.store().hosts().await?, &landing.offer.host);
        revert.host = Some(if is_there || !record::has_pull_request(holder) {
            landing.offer.host
        } else {
            self.settings.host.clone()
        });
        revert.priority = Priority::High;
        revert.state.lands_when_done = true;
        revert.state.is_outside = Some(outside::is_outside(holder));
        project::assign(draft, &mut revert, project::name(holder).unwrap_or_default().into());
        revert.state.reverts = Some(Box::new(Reverts { ticket: holder.id.clone(), reason: reason.map(Into::into) }));
        if let Some(checkout) = &mut revert.state.checkout {
            checkout.asked_base = Some(base);
        }
        draft.link(&Reference::ticket(&revert.id), &Reference::ticket(&holder.id), "reverts");
        machine::apply(draft, &mut revert, Event::RevertAsked);
        draft.log(LogKind::LandingReverting, &holder.id, Why::quote(&revert.id));
        record::edit(draft, holder, |landing| landing.revert = Some(revert.id.clone()));
        Ok(revert)
    }

    /// The landed results that came after this one, or continued it, oldest first.
    pub(super) async fn built_on(&self, holder: &Ticket) -> Result<Vec<Ticket>, Error> {
        if !result::has_landed(holder) {
            return Ok(Vec::new());
        }
        let mut known: BTreeSet<_> = tickets_of(holder).into_iter().cloned().collect();
        let mut later = Vec::new();
        for ticket in self.store().tickets(TicketQuery::LatestLanded, SEARCHED).await?.into_iter().rev() {
            let results = ticket.state.checkout.iter().flat_map(|checkout| &checkout.builds_on).map(|it| &it.ticket);
            let is_built_on = ticket.state.reverts.is_none()
                && outside::builds_on(&ticket).chain(results).any(|id| known.contains(id));
            if is_built_on && known.insert(ticket.id.clone()) && ticket.state.resolves.is_none() {
                known.extend(tickets_of(&ticket).into_iter().cloned());
                later.push(ticket);
            }
        }
        Ok(later)
    }

    /// Marks every Ticket of a landed result as reverted. If that result was a revert, the one before it is back.
    pub(super) async fn record_reverted(&self, draft: &mut Draft<'_>, id: &TicketId, why: &Why) -> Result<(), Error> {
        let why = record::storable(draft, why);
        let holder = self.ticket(id).await?;
        for id in tickets_of(&holder) {
            let mut ticket = self.ticket(id).await?;
            let Some(landing) = ticket.state.landing.as_ref().filter(|landing| landing.code() == LandingState::Landed)
            else {
                continue;
            };
            let state = ResultState::Reverted {
                commit: landing.landed_at().cloned(),
                from: landing.landed_from().cloned(),
                why: why.clone(),
            };
            draft.log(LogKind::LandingReverted, id, &why);
            record::enter(draft, &mut ticket, state);
            if let Some(reverts) = &ticket.state.reverts {
                self.record_restored(draft, &reverts.ticket, id).await?;
            }
        }
        Ok(())
    }

    async fn record_restored(&self, draft: &mut Draft<'_>, id: &TicketId, revert: &TicketId) -> Result<(), Error> {
        let how = why::revert_was_reverted(revert);
        for id in tickets_of(&self.ticket(id).await?) {
            let mut ticket = self.ticket(id).await?;
            if let Some(ResultState::Reverted { commit, from, .. }) =
                ticket.state.landing.as_ref().map(|it| it.state.clone())
            {
                record::mark_landed(draft, &mut ticket, commit.as_ref(), from.as_ref(), Some(&how));
                if let Some(reverts) = &ticket.state.reverts {
                    Box::pin(self.record_reverted(draft, &reverts.ticket, &revert::reason(&ticket))).await?;
                }
            }
        }
        Ok(())
    }

    /// As `record_reverted`, for what the engine has only noticed. The Routers are told, unless they know already.
    pub(super) async fn notice_reverted(&self, id: &TicketId, why: &Why) -> Result<(), Error> {
        let holder = self.ticket(id).await?;
        let mut draft = self.draft();
        if let Some(landing) = holder.state.landing.as_ref().filter(|landing| landing.code() == LandingState::Landed) {
            let summary = record::storable(&draft, why).english();
            let body = NoticeBody::Reverted { subject: (&holder).into(), state: LandingState::Reverted, summary };
            let routers = record::audience(&draft, &holder);
            notice::post_to(&mut draft, &routers, &format!("reverted:{id}:{}", landing.since.0), &body);
            self.record_reverted(&mut draft, id, why).await?;
        }
        self.commit(draft).await
    }
}
