//! Reviewers that approve, object, hang, forget and answer late, and what must hold of the work that they judge.

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::{NewVerdict, Tools};
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::{Presence, REVIEWER_PREFIX, TurnEnding};
use concierge_ports::records::ids::{SessionId, TicketId};
use concierge_ports::records::ticket::{Hold, Permission, Status, Ticket};
use concierge_ports::records::tokens::Tokens;
use concierge_tests::unattended;

use crate::fairness::Fault;
use crate::ports::Sabotage;
use crate::run::Sim;
use crate::tempers::{Temper, temper};
use crate::{World, reverts};

const TOKENS_PER_CALL: u64 = 20;

/// What reviewers and the operator have really said, whether or not the engine took it.
#[derive(Default)]
pub struct Reviews {
    /// The brief of each reviewer that has approved.
    approvals: BTreeMap<SessionId, String>,
    pub accepted: BTreeSet<TicketId>,
}

pub fn sessions_of(ticket: &Ticket) -> impl Iterator<Item = SessionId> {
    (1..=ticket.state.review.reviewers).map(|number| format!("{REVIEWER_PREFIX}{}-{number}", ticket.id).into())
}

impl Sim {
    /// Returns whether there was one to act.
    pub fn reviewer_acts(&mut self) -> bool {
        let all: Vec<_> = self.checker.open().flat_map(|it| sessions_of(it).map(|own| (it.id.clone(), own))).collect();
        let is_late = !all.is_empty() && !self.is_calm && self.rng.u8(..20) == 0;
        let can_act = |(_, own): &(TicketId, SessionId)| {
            let hangs = own.as_str().bytes().map(usize::from).sum::<usize>() % 6 == 0;
            let is_ready = |presence| is_late || presence == Presence::Busy && !hangs;
            self.world.sessions.with_known(own, |session| is_ready(session.presence))
        };
        let Some((id, own)) = self.rng.choice(all.into_iter().filter(can_act).collect::<Vec<_>>()) else {
            return false;
        };
        let (roll, seen) = (self.rng.u8(..12), self.world.sessions.get(&own).unwrap());
        self.trace((&own, roll, is_late));
        let Some(brief) = seen.log.first().map(|brief| brief.text.clone()) else { return false };
        assert_eq!(seen.permission, Some(Permission::ReadOnly), "invariant 6: {own} may write");
        assert!(
            !brief.contains("## The diff") || brief.contains("## The answer") || !tells_of_reports(&brief),
            "{brief}"
        );
        let outage = self.world.model.error.lock().unwrap().clone();
        if outage.is_some() {
            self.checker.weather.lock().unwrap().hit(&id, Fault::Provider);
        }
        let (outside, promises) = (self.outside.clone(), self.promises.clone());
        self.engine.call(false, async move |core| {
            let caller = unattended(own.as_str());
            let total = |calls| Tokens { input: calls * TOKENS_PER_CALL, ..Tokens::default() };
            let may_call =
                is_late || core.may_call_model(&caller, total(seen.activity.output), None, 0).await.unwrap_or(true);
            let is_same_turn =
                || outside.sessions.with(&own, |it| it.presence == Presence::Busy && it.turns == seen.turns);
            if may_call && !is_late && outage.is_none() && is_same_turn() {
                outside.sessions.with(&own, |session| (session.step(), session.activity.output += 1));
            }
            let ending = match (outage, roll) {
                _ if !may_call => TurnEnding::Interrupted,
                (Some(error), _) => TurnEnding::Failed(error),
                (None, 0) if temper(&id) != Temper::Diligent => {
                    TurnEnding::Failed(ModelError::Other("INVALID_REQUEST".into()))
                }
                (None, 0 | 1) => TurnEnding::Completed,
                (None, 2) => {
                    let read = concierge_ports::inbound::tools::ReadRequest {
                        reference: format!("report:{id}"),
                        ..Default::default()
                    };
                    return assert!(core.read(&caller, read).await.is_err(), "invariant 6: {own} has read a report");
                }
                (None, _) => {
                    if roll < 7 {
                        outside.weather.lock().unwrap().merges.orders.old_tests.note_approval(&brief);
                        promises.borrow_mut().reviews.approvals.insert(own.clone(), brief);
                    }
                    let approves = roll < 7 || outside.sabotage == Some(Sabotage::RubberStamp);
                    let verdict = NewVerdict { approves, summary: "Seen".into(), findings: vec!["A gap".into()] };
                    drop(core.give_verdict(&caller, verdict).await);
                    TurnEnding::Completed
                }
            };
            if is_same_turn() {
                outside.sessions.with(&own, |session| session.end_turn(ending));
                outside.state.lock().unwrap().has_event = true;
            }
        });
        true
    }
}

/// A question that the operator has answered is the only report that belongs in a brief with a diff.
fn tells_of_reports(brief: &str) -> bool {
    brief.lines().any(|line| line.contains("Said ") && !line.starts_with("In answer to"))
}

impl Reviews {
    pub fn check_move(&self, world: &World, before: &Ticket, after: &Ticket) {
        let (id, checkout) = (&after.id, after.state.checkout.as_ref());
        let was_in_review = before.life.submission().is_some();
        assert!(!was_in_review || after.status() != Status::Failed, "invariant 7: its reviewer has failed {id}");
        let is_by_project =
            checkout.is_some_and(|it| world.settings.projects[&it.project].review && it.goal_branch.is_none());
        let was_merged = after.last_report.as_ref().is_some_and(|report| report.contains("Thread closed"));
        let has_left = |ticket: &Ticket| ticket.status() == Status::Done || ticket.has(Hold::Publish);
        if has_left(before) || !has_left(after) || was_merged || !before.state.review.is_asked && !is_by_project {
            return;
        }
        // The operator has asked for exactly this commit.
        if reverts::is_by_engine(after) {
            return;
        }
        let commit = checkout.and_then(|checkout| checkout.result.as_ref()).map(|result| &result.commit);
        let base = checkout.and_then(|checkout| checkout.base.as_ref()).map(|base| &base.commit);
        let shows_it = |brief: &String| commit == base || commit.is_some_and(|it| brief.contains(&format!("+{it}\n")));
        let is_approved = sessions_of(after).last().and_then(|own| self.approvals.get(&own)).is_some_and(shows_it);
        let is_accepted = before.has(Hold::Review) && self.accepted.contains(id);
        assert!(is_approved || is_accepted, "invariant 5: {id} is delivered, and no reviewer has approved it");
        let may_land = checkout.is_some_and(|checkout| !checkout.is_held_by_review());
        assert!(
            !may_land || is_approved && !is_accepted,
            "invariant 5: {id} may land, and no reviewer has approved it"
        );
    }
}
