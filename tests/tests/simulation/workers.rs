//! The models: workers that finish, block, loop, hang, lie and report late, and Routers whose turns may fail.

use concierge_domain::Concierge;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::{Ask, NewReport, Tools};
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::{Presence, TurnEnding};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_tests::{unattended, worker_session};

use crate::cast::ROUTERS;
use crate::engine::Permit;
use crate::fairness::Fault;
use crate::projects::{BROKEN, LEAKY};
use crate::run::Sim;
use crate::tempers::{Temper, temper};
use crate::{goals, stronger_models};

impl Sim {
    pub fn worker_acts(&mut self) {
        let is_late = !self.is_calm && self.rng.u8(..20) == 0;
        let permits = self.engine.permits.borrow().clone();
        let candidates = self.checker.tickets.keys().filter(|id| {
            let own = self.world.sessions.latest_worker(id);
            self.world.sessions.with_known(&own, |session| match (is_late, temper(id)) {
                (true, temper) => temper != Temper::Diligent,
                (false, Temper::Hangs) => false,
                (false, _) => session.presence == Presence::Busy && permits.get(&own) != Some(&Permit::Awaited),
            })
        });
        let Some(id) = self.rng.choice(candidates.cloned().collect::<Vec<_>>()) else { return };
        if is_late {
            let report = self.report(&id, ReportState::Done, "Late".into(), Vec::new());
            return self.engine.call(false, async move |core| _ = report(core).await);
        }
        let own = self.world.sessions.latest_worker(&id);
        if permits.get(&own) == Some(&Permit::Given(self.world.worker(&id, |session| session.turns))) {
            self.engine.permits.borrow_mut().remove(&own);
            self.call_model(&id);
        } else {
            self.go_on(&id, async |_| false);
        }
    }

    fn call_model(&mut self, id: &TicketId) {
        let (temper, roll) = (temper(id), self.rng.u8(..20));
        self.trace((id, temper, roll));
        if let Some(error) = self.refusal(id) {
            return self.end_turn(id, TurnEnding::Failed(error));
        }
        self.spend(id);
        let output = self.world.worker(id, |session| {
            session.step();
            session.activity.output += 1;
            session.activity.output
        });
        let is_stopped = self.world.repositories.stopped.lock().unwrap().contains(id);
        assert!(!is_stopped, "invariant 3: the worker of {id} is at work in a stopped clone");
        crate::attachments::check_at_hand(&self.world, &self.checker.tickets[id]);
        let summary = format!("Said {} {}", self.rng.u32(..), "at length ".repeat(self.rng.usize(..30)));
        let summary = summary + &crate::leaks::quotation(&self.world, roll);
        let (state, summary, evidence) = match (temper, roll) {
            (Temper::Loops, _) => {
                self.world.worker(id, |session| session.activity.repeats += 1);
                (ReportState::Progress, "The same".into(), None)
            }
            (_, 0) if !self.is_calm => return self.end_turn(id, TurnEnding::StoppedByOperator),
            (Temper::Diligent, ..11) => (ReportState::Progress, summary, None),
            (Temper::Diligent, _) => {
                self.work(id, "sound", output);
                (ReportState::Done, summary, Some("result"))
            }
            (_, 1) => return self.end_turn(id, TurnEnding::Failed(ModelError::Other("INVALID_REQUEST".into()))),
            (_, 2) => {
                let caller = self.world.latest_worker(id);
                return self.go_on(id, async move |core| {
                    let asked = core.ask(&caller, Ask { text: "More hands".into(), ..Ask::default() }).await;
                    assert!(asked.is_err(), "invariant 6: {caller:?} filed work");
                    false
                });
            }
            _ if stronger_models::cannot_pass(&self.checker.tickets[id]) => {
                self.work(id, BROKEN, output);
                (ReportState::Done, summary, Some("result"))
            }
            (Temper::Forgets, _) => return self.end_turn(id, TurnEnding::Completed),
            (_, 3..8) => {
                self.work(id, [BROKEN, BROKEN, LEAKY, "sound", "sound"][usize::from(roll - 3)], output);
                return self.go_on(id, async |_| false);
            }
            (_, 8..11) => (ReportState::Progress, summary, None),
            (_, 11) => (ReportState::Failed, summary, None),
            (Temper::Blocks, ..18) => (ReportState::Blocked, summary, None),
            (Temper::Lies, _) => (ReportState::Done, summary, Some("never-made")),
            _ => (ReportState::Done, summary, Some("result")),
        };
        if state == ReportState::Done && goals::is_planning(&self.checker.tickets[id]) {
            return self.planner_ends(id);
        }
        let report = self.report(id, state, summary, evidence.into_iter().map(Into::into).collect());
        self.go_on(id, report);
    }

    fn refusal(&self, id: &TicketId) -> Option<ModelError> {
        let mut weather = self.checker.weather.lock().unwrap();
        if let Some(error) = self.world.model.error.lock().unwrap().clone() {
            weather.hit(id, Fault::Provider);
            return Some(error);
        }
        let own = (temper(id) == Temper::IsRefused)
            .then(|| ModelError::Provider { detail: "SERVER".into(), retry_after: None })?;
        Some(weather.last_own_refusal.insert(own).clone())
    }

    fn work(&self, id: &TicketId, kind: &str, number: u64) {
        self.world.worker(id, |session| session.activity.work += 1);
        if goals::is_planning(&self.checker.tickets[id]) {
            return;
        }
        self.world.directories.write(id, "result");
        if let Some(tree) = self.world.repositories.trees.lock().unwrap().get_mut(id) {
            // No two commits have one name, although each of a Ticket's workers counts from the start.
            let earlier_workers = self.checker.tickets[id].state.earlier_models.len();
            let commit = format!("{kind}-{id}-{}-{}{number}", self.world.settings.host, "0".repeat(earlier_workers));
            self.checker.weather.lock().unwrap().merges.steps.committed(&commit, &[tree.commit.as_str()], None);
            tree.commit = commit.into();
        }
    }

    fn end_turn(&mut self, id: &TicketId, ending: TurnEnding) {
        self.world.worker(id, |session| session.end_turn(ending));
        self.engine.sessions_changed();
    }

    /// Waits for a tool call. Unless that says that the turn is over, it then asks whether it may call the model again.
    pub fn go_on(&mut self, id: &TicketId, tool: impl AsyncFnOnce(&Concierge) -> bool + 'static) {
        let own = self.world.sessions.latest_worker(id);
        let (permits, outside) = (self.engine.permits.clone(), self.outside.clone());
        let (turn, meter) = (self.world.worker(id, |session| session.turns), self.meter(id));
        permits.borrow_mut().insert(own.clone(), Permit::Awaited);
        self.engine.call(false, async move |core| {
            let ending = if tool(core).await {
                drop(core.spent(&unattended(own.as_str()), meter.total(), meter.model()).await);
                TurnEnding::Completed
            } else if meter.may_call(core).await {
                permits.borrow_mut().insert(own, Permit::Given(turn));
                return;
            } else {
                TurnEnding::Interrupted
            };
            permits.borrow_mut().remove(&own);
            outside.state.lock().unwrap().has_event = true;
            outside.sessions.with(&own, |session| {
                if session.turns == turn {
                    session.end_turn(ending);
                }
            });
        });
    }

    /// The call, which says whether it has closed the turn.
    pub fn report(
        &mut self,
        id: &TicketId,
        state: ReportState,
        summary: String,
        evidence: Vec<String>,
    ) -> impl AsyncFnOnce(&Concierge) -> bool + use<> {
        let retry_after_s = self.rng.bool().then_some(60);
        let (own, note) = (self.world.sessions.latest_worker(id), self.suggested_note());
        let report =
            NewReport { ticket_id: id.clone(), state, summary, evidence, retry_after_s, note, ..NewReport::default() };
        let (id, promises) = (id.clone(), self.promises.clone());
        async move |core| {
            let is_a_lie = report.evidence == ["never-made"];
            let Ok(reported) = core.report(&unattended(own.as_str()), report).await else { return false };
            let present = worker_session(&id, reported.ticket.earlier_models.len());
            assert!(own == present, "invariant 3: {id} has taken a report from a worker that had given way");
            assert!(!is_a_lie, "invariant 5: {id} is done without its evidence");
            promises.borrow_mut().reports.push((id, reported.ticket.reports));
            state != ReportState::Progress
        }
    }

    pub fn router_thinks(&mut self) {
        let router = self.rng.choice([ROUTERS[0], ROUTERS[1], "concierge-router"]).unwrap().into();
        let ending = match self.world.model.error.lock().unwrap().clone() {
            Some(error) => TurnEnding::Failed(error),
            None if !self.is_calm && self.rng.u8(..5) == 0 => TurnEnding::Interrupted,
            None => TurnEnding::Completed,
        };
        if self.world.sessions.with_known(&router, |session| session.presence == Presence::Busy) {
            self.world.sessions.with(&router, |session| session.end_turn(ending));
            self.router_spends(&router);
            self.engine.sessions_changed();
        }
    }
}
