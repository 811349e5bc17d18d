//! Intake: an event becomes a Trigger, which commits together with its consequence.

use std::sync::PoisonError;

use async_trait::async_trait;
use concierge_ports::inbound::intake::{Intake, IntakeOutcome, Receipt};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::host::ProjectNames;
use concierge_ports::records::ids::{SourceId, TicketId};
use concierge_ports::records::installation::Tally;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::source::{Access, Source};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{
    Channel, Disposition, Event, Nature, OWN_MESSAGE, Remark, Trigger, UNMODELLED, problem_in,
};
use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreError;
use concierge_ports::store::traits::{Followers, TriggerQuery};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::concierge::{Concierge, RefusedRequests, endpoint, retrying};
use crate::landing::record;
use crate::projects::{lineage, project};
use crate::reference::Reference;
use crate::sources::gate::{self, Admitted};
use crate::sources::{assessment, details, instance, muting, skipped, to_ticket, withdrawal};
use crate::text::scrub;
use crate::text::secrets::KnownSecrets;

#[async_trait]
impl Intake for Concierge {
    async fn door(&self, kind: &str, path: &str) -> Result<Option<Access>, Error> {
        let sources = self.store().sources().await?.into_iter().filter(|source| source.enabled && source.kind == kind);
        let candidates = sources.filter_map(|source| {
            let endpoint = self.endpoint(&source).filter(|endpoint| endpoint::covers(endpoint, path))?;
            Some((std::cmp::Reverse(endpoint.len()), source))
        });
        // Only rows of the JavaScript plugin can overlap. As there, the longest endpoint wins, then the lowest id.
        let Some((_, source)) = candidates.min_by_key(|(length, _)| *length) else { return Ok(None) };
        let id = source.id.clone();
        self.access(source)
            .await
            .map(Some)
            .inspect_err(|problem| self.refused(&id, problem.clone()))
            .map_err(Error::Invalid)
    }

    fn refused(&self, source: &SourceId, why: Why) {
        let mut refusals = self.refusals.lock().unwrap_or_else(PoisonError::into_inner);
        let count = refusals.get(source).map_or(1, |earlier| earlier.count + 1);
        refusals.insert(source.clone(), RefusedRequests { count, at: self.ports.clock.now(), why });
    }

    async fn receive(&self, access: &Access, mut event: Event, mut cursor: Option<String>) -> Result<Receipt, Error> {
        self.clean(access, &mut event, &mut cursor).await?;
        if event.meta["files"].is_array()
            && self.plan_intake(&access.source, &event).await?.1.outcome == IntakeOutcome::Stored
        {
            self.fetch_files(access, &mut event).await?;
        }
        match self.commit_event(&access.source, &event, cursor.as_ref()).await {
            Err(Error::Store(StoreError::Conflict)) => {}
            outcome => return outcome,
        }
        // The conflict may have been a change to the Source itself.
        retrying(|| async {
            let source = self.source(&access.source.id).await?.filter(|source| source.enabled);
            let source = source.ok_or_else(|| Error::Unavailable(why::source_just_disabled()))?;
            self.commit_event(&source, &event, cursor.as_ref()).await
        })
        .await
    }
}

fn trigger_of(source: &Source, event: &Event, now: Timestamp) -> Trigger {
    let (prefix, event) = (source.prefix(), event.clone());
    let thread_key = source.thread_key(&event.thread);
    let channel = Channel { source: source.kind.clone(), thread: thread_key.clone(), address: event.address };
    Trigger {
        id: format!("{prefix}{}", event.id).into(),
        source: source.id.clone(),
        thread_key,
        actor: event.actor,
        human: event.human,
        addressed: event.addressed,
        text: event.text,
        meta: event.meta,
        channel: Some(channel).filter(|channel| !channel.address.is_null()),
        url: event.url,
        disposition: Disposition::Stored,
        reason: None,
        at: event.at.unwrap_or(now),
        created_at: now,
    }
}

impl Concierge {
    pub(super) async fn clean(
        &self,
        access: &Access,
        event: &mut Event,
        cursor: &mut Option<String>,
    ) -> Result<(), Error> {
        // The id, the Thread and the address go back to the sender, so blanking another Source's secret in them would
        // confirm a guess.
        let own = KnownSecrets::only(access.secret.as_ref());
        scrub::secrets(&own, &mut event.id);
        scrub::secrets(&own, &mut event.thread);
        scrub::secrets_in_json(&own, &mut event.address);

        let all = self.known_secrets_after(Some(access)).await?;
        let texts = [&mut event.text].into_iter().chain(&mut event.actor).chain(&mut event.url).chain(cursor);
        texts.for_each(|text| scrub::secrets(&all, text));
        scrub::secrets_in_json(&all, &mut event.meta);
        event.background = to_ticket::bounded(&all, &event.background).into();
        if let Some(meta) = event.meta.as_object_mut() {
            meta.remove(to_ticket::ATTACHED);
            meta.extend(access.source.task().map(|_| (to_ticket::IS_DATA.into(), true.into())));
        }
        Ok(())
    }

    async fn commit_event(&self, source: &Source, event: &Event, cursor: Option<&String>) -> Result<Receipt, Error> {
        let (mut draft, receipt) = self.plan_intake(source, event).await?;
        if cursor.is_some() {
            draft.write(Write::MoveSource {
                id: source.id.clone(),
                cursor: cursor.cloned(),
                health: None,
                polling: None,
            });
        }
        self.commit(draft).await.map(|()| receipt)
    }

    /// All that follows from the event, not yet committed.
    pub(super) async fn plan_intake(&self, source: &Source, event: &Event) -> Result<(Draft<'_>, Receipt), Error> {
        let mut draft = self.draft();
        let mut trigger = trigger_of(source, event, draft.now);
        let mut earlier = self.store().trigger(&trigger.id).await?;
        let mut followers = self.store().followers(&trigger.thread_key).await?;
        let details_id = earlier.as_ref().and_then(|earlier| details::id(&trigger, earlier, &followers));
        let adds_details = details_id.is_some();
        if let Some(id) = details_id {
            earlier = self.store().trigger(&id).await?;
            trigger.id = id;
        }
        let earlier = earlier.map(|earlier| earlier.disposition);
        let scope = self.scope(source, &event.address);
        let had_muting_alert = muting::has_alert(&followers.thread);
        let (list, mut ticket_ids) = (source.common().policy, Vec::new());
        let gated = match (event.refusal, &event.nature) {
            (Some(reason), _) => Err(reason),
            (None, Nature::Withdrawal { by_author }) => {
                gate::may_withdraw(&list, scope, &trigger, *by_author).map(|()| None)
            }
            (None, Nature::Resolution) => gate::admit(&list, scope, &trigger, &followers).map(Some),
            (None, _) if adds_details => gate::admit(&list, scope, &trigger, &followers).map(Some),
            (None, Nature::Conflict { .. }) if self.is_being_landed(&followers).await? => Err("in_merge_queue"),
            (None, nature) => gate::admit_new(&list, scope, &trigger, nature, &mut followers).map(Some),
        };
        let refusal = gated.as_ref().err().copied().filter(|_| earlier != Some(Disposition::Stored));
        match (earlier, &gated) {
            (None, Ok(Some(admitted))) if event.nature == Nature::Resolution => {
                ticket_ids = withdrawal::resolve(&mut draft, admitted, &mut followers);
            }
            (None, Ok(Some(admitted))) if adds_details => {
                ticket_ids = details::pass_on(&mut draft, admitted, &mut followers);
            }
            (None, Ok(Some(admitted))) => {
                if had_muting_alert && !muting::has_alert(&followers.thread) {
                    muting::clear_alert(&mut draft, &followers.thread);
                }
                ticket_ids = self.start_or_assess(&mut draft, admitted, source, event, &mut followers).await?;
            }
            (None, Ok(None)) => ticket_ids = withdrawal::apply(&mut draft, &trigger, &mut followers),
            _ => {}
        }
        if matches!(event.nature, Nature::Resolution | Nature::Withdrawal { .. }) {
            for id in &ticket_ids {
                draft.link(&Reference::ticket(id), &Reference::Trigger(trigger.id.clone()), "withdrawn-by");
            }
        }
        let outcome = match (refusal, earlier) {
            (Some(OWN_MESSAGE), _) => IntakeOutcome::Own,
            (Some(_), _) => IntakeOutcome::Filtered,
            (None, Some(_)) => IntakeOutcome::Duplicate,
            (None, None) => IntakeOutcome::Stored,
        };
        let receipt = Receipt { outcome, trigger_id: trigger.id.clone(), ticket_ids, reason: refusal.map(Into::into) };
        if earlier.is_none() {
            draft.count(Tally::Received);
            if let Some(reason) = refusal {
                (trigger.disposition, trigger.reason) = (Disposition::Filtered, Some(reason.into()));
                draft.count(if [OWN_MESSAGE, UNMODELLED].contains(&reason) {
                    Tally::OwnDropped
                } else {
                    Tally::Filtered
                });
                skipped::raise_alert(&mut draft, &list, scope, &trigger, &followers);
            }
            if refusal == Some(gate::THREAD_MUTED) {
                muting::raise_alert(&mut draft, &mut followers.thread);
            }
            if let Some(problem) = problem_in(&event.meta) {
                // A program is at the other end, and shows nobody our answer.
                let detail = why::source_body_unmapped(&source.id, problem);
                draft.raise(instance::unmapped_alert(&source.id), "unmapped", detail);
            }
            if refusal == Some(gate::FOLLOW_UP_LIMIT) {
                let key = &trigger.thread_key;

                draft.raise(instance::follow_up_alert(key), "follow-up-limit", why::follow_ups_used_up(key));
            }
            let detail =
                refusal.map_or_else(|| Why::quote(&trigger.id), |reason| why::with_remark(&trigger.id, reason));
            let kind = match trigger.disposition {
                Disposition::Stored => LogKind::TriggerStored,
                Disposition::Filtered => LogKind::TriggerFiltered,
            };
            draft.log_general(kind, detail);
            draft.write(Write::CheckSource { id: source.id.clone(), revision: source.revision });
            draft.write(Write::InsertTrigger(Box::new(trigger)));
        }
        Ok((draft, receipt))
    }

    /// Whether the Thread's pull request is in the merge queue, which resolves conflicts with a worker of its own.
    async fn is_being_landed(&self, followers: &Followers) -> Result<bool, Error> {
        let Some(id) = &followers.thread.state.pushed_by else { return Ok(false) };
        let ticket = self.ticket(id).await?;
        Ok(ticket.state.resolves.is_some() || record::is_in(&ticket, LandingState::Landing))
    }

    async fn start_or_assess(
        &self,
        draft: &mut Draft<'_>,
        admitted: &Admitted<'_>,
        source: &Source,
        event: &Event,
        followers: &mut Followers,
    ) -> Result<Vec<TicketId>, Error> {
        if admitted.addresses_us() || !self.settings.semantic_assessment {
            return self.start_work(draft, admitted, source, &event.background, followers).await;
        }
        assessment::queue(draft, admitted, event.background.to_vec());
        draft.save_thread(&mut followers.thread);
        Ok(Vec::new())
    }

    /// Hands the Trigger to its Thread's workers, or opens a Ticket if it has none.
    pub(crate) async fn start_work(
        &self,
        draft: &mut Draft<'_>,
        admitted: &Admitted<'_>,
        source: &Source,
        background: &[Remark],
        followers: &mut Followers,
    ) -> Result<Vec<TicketId>, Error> {
        let reached = if followers.live.is_empty() || admitted.is_follow_up() {
            let thread_remarks = self.thread_remarks(admitted.trigger(), background, followers).await?;
            let projects = if project::repository(admitted.trigger()).is_some() {
                self.projects().await?
            } else {
                ProjectNames::new()
            };
            let shares_files = self.kind(&source.kind).is_ok_and(|kind| kind.conversation().is_some());
            let mut ticket = to_ticket::open(draft, admitted, source, &thread_remarks, &projects, shares_files);
            if let Some(id) = lineage::last_pusher(followers) {
                self.continue_from(draft, &mut ticket, self.ticket(id).await?).await?;
            } else if let Some(last) = &followers.last {
                self.continue_from(draft, &mut ticket, last.clone()).await?;
            }
            to_ticket::attach(draft, admitted.trigger(), &mut ticket);
            to_ticket::choose_start(draft, admitted, source, &projects, &mut ticket);
            if source.hourly_limit().is_some() {
                self.quota(source).await?.admit(draft, &mut ticket);
            }
            vec![ticket.id]
        } else if let Some(approved) = self.take_approval(draft, admitted, followers).await? {
            draft.link(
                &Reference::ticket(&approved),
                &Reference::Trigger(admitted.trigger().id.clone()),
                "approved-by",
            );
            vec![approved]
        } else {
            to_ticket::fan_out(draft, admitted, followers)
        };
        followers.thread.state.has_open_question = false;
        draft.save_thread(&mut followers.thread);
        Ok(reached)
    }

    /// Returns the goal whose plan the message approves, if that is all that it says.
    async fn take_approval(
        &self,
        draft: &mut Draft<'_>,
        admitted: &Admitted<'_>,
        followers: &mut Followers,
    ) -> Result<Option<TicketId>, Error> {
        for (ticket, _) in &mut followers.live {
            if self.approve_on_thread(draft, ticket, admitted.trigger()).await? {
                return Ok(Some(ticket.id.clone()));
            }
        }
        Ok(None)
    }

    /// The rest of the Thread: as its kind knows it, or else from the Triggers that were admitted there.
    pub(crate) async fn thread_remarks(
        &self,
        trigger: &Trigger,
        background: &[Remark],
        followers: &Followers,
    ) -> Result<Vec<Remark>, Error> {
        if !background.is_empty() || followers.thread.revision == 0 {
            return Ok(background.to_vec());
        }
        let query = TriggerQuery::AdmittedOn(trigger.thread_key.clone());
        let others = self.store().triggers(query, assessment::NEAREST + 1).await?.into_iter();
        let others = others.filter(|other| other.id != trigger.id).take(assessment::NEAREST as usize);
        let mut remarks: Vec<_> =
            others.map(|other| Remark { author: other.actor, text: other.text, at: other.at }).collect();
        remarks.reverse();
        Ok(to_ticket::bounded(&self.secret_memory.recall(), &remarks))
    }
}
