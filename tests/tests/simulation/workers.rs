//! The models: workers that finish, block, loop, hang, lie and report late, and Routers whose turns may fail.

use concierge_ports::{
    Ask, Desk, Ending, HarnessSignals, ModelError, NewReport, Presence, ReportState, TicketId, Tokens, WORKER_PREFIX,
};
use concierge_tests::{FakeSession, worker};

use crate::cast::ROUTERS;
use crate::projects::BROKEN;
use crate::run::Sim;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Temper {
    Diligent,
    Blocks,
    Loops,
    Hangs,
    Lies,
    Forgets,
}

/// Fixed by the Ticket's random id.
fn temper(ticket: &TicketId) -> Temper {
    use Temper::*;
    let sum: usize = ticket.as_str().bytes().map(usize::from).sum();
    [Diligent, Diligent, Diligent, Blocks, Blocks, Loops, Hangs, Lies, Forgets][sum % 9]
}

impl Sim {
    pub fn worker_acts(&mut self) {
        let is_late = !self.is_calm && self.rng.u8(..12) == 0;
        let candidates = self.checker.tickets.values().filter(|ticket| {
            let id = format!("{WORKER_PREFIX}{}", ticket.id).into();
            self.world.sessions.with_known(&id, |session| is_late || session.presence == Presence::Busy)
        });
        let Some(id) = self.rng.choice(candidates.map(|ticket| ticket.id.clone()).collect::<Vec<_>>()) else { return };
        if is_late {
            return self.report(&id, ReportState::Done, "Late".into(), Vec::new());
        }
        let (temper, roll) = (temper(&id), self.rng.u8(..20));
        self.trace((&id, temper, roll));
        if temper == Temper::Hangs {
            return;
        }
        let output = self.world.worker(&id, |session| {
            session.step();
            session.activity.output += 1;
            session.activity.output
        });
        if let Some(error) = self.world.model.error.lock().unwrap().clone() {
            return self.world.worker(&id, |session| session.end_turn(Ending::Failed(error)));
        }
        let (caller, total) = (worker(&id), Tokens { input: output * 60, ..Tokens::default() });
        self.engine.call(false, async move |core| drop(core.may_call_model(&caller, total).await));
        let end = |ending| move |session: &mut FakeSession| session.end_turn(ending);
        let summary = format!("Said {} {}", self.rng.u32(..), "at length ".repeat(self.rng.usize(..30)));
        match (temper, roll) {
            (Temper::Loops, _) => {
                self.world.worker(&id, |session| session.activity.repeats += 1);
                self.report(&id, ReportState::Progress, "The same".into(), Vec::new());
            }
            (_, 0) if !self.is_calm => self.world.worker(&id, end(Ending::StoppedByOperator)),
            (_, 1) => self.world.worker(&id, end(Ending::Failed(ModelError::Other("INVALID_REQUEST".into())))),
            (_, 2) => self.engine.call(false, async move |core| {
                let asked = core.ask(&worker(&id), Ask { text: "More hands".into(), ..Ask::default() }).await;
                assert!(asked.is_err(), "invariant 6: worker {id} filed work");
            }),
            (Temper::Forgets, _) => self.world.worker(&id, end(Ending::Completed)),
            (_, 3..8) => {
                self.world.worker(&id, |session| session.activity.work += 1);
                self.world.directories.write(&id, "result");
                if let Some(tree) = self.world.repositories.trees.lock().unwrap().get_mut(&id) {
                    tree.commit = format!("{}-{output}", if roll < 5 { BROKEN } else { "sound" });
                }
            }
            (_, 8..11) => self.report(&id, ReportState::Progress, summary, Vec::new()),
            (_, 11) => self.report(&id, ReportState::Failed, summary, Vec::new()),
            (Temper::Blocks, ..18) => self.report(&id, ReportState::Blocked, summary, Vec::new()),
            (Temper::Lies, _) => self.report(&id, ReportState::Done, summary, vec!["never-made".into()]),
            _ => self.report(&id, ReportState::Done, summary, vec!["result".into()]),
        }
    }

    fn report(&mut self, id: &TicketId, state: ReportState, summary: String, evidence: Vec<String>) {
        let retry_after_s = self.rng.bool().then_some(60);
        let report =
            NewReport { ticket_id: id.clone(), state, summary, evidence, retry_after_s, ..NewReport::default() };
        let (id, promises) = (id.clone(), self.promises.clone());
        self.engine.call(false, async move |core| {
            let is_a_lie = report.evidence == ["never-made"];
            if let Ok(reported) = core.report(&worker(&id), report).await {
                assert!(!is_a_lie, "invariant 5: {id} is done without its evidence");
                promises.borrow_mut().reports.push((id, reported.ticket.reports));
            }
        });
    }

    pub fn router_thinks(&mut self) {
        let router = self.rng.choice([ROUTERS[0], ROUTERS[1], "concierge-router"]).unwrap().into();
        let ending = match self.world.model.error.lock().unwrap().clone() {
            Some(error) => Ending::Failed(error),
            None if !self.is_calm && self.rng.u8(..5) == 0 => Ending::Interrupted,
            None => Ending::Completed,
        };
        if self.world.sessions.get(&router).is_some() {
            self.world.sessions.with(&router, |session| session.end_turn(ending));
        }
    }
}
