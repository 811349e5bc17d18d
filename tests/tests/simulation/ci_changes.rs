//! Commits that change CI definitions, which reach the remote only on the operator's word (invariant 5).

use std::collections::BTreeSet;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{Control, ControlAction, Tools};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Hold;

use crate::run::Sim;

/// What the operator has really said, whether or not the engine took it.
#[derive(Default)]
pub struct Accepted(BTreeSet<(TicketId, String)>);

impl Accepted {
    pub fn check_push(&self, ticket: &TicketId, commit: &str) {
        let may_go = versions(commit).is_empty() || self.0.contains(&(ticket.clone(), commit.into()));
        assert!(may_go, "invariant 5: {ticket} pushed a change to CI in {commit}, which nobody has accepted");
    }
}

/// A worker's commit whose name ends in 2 or 4 has a workflow of its own.
pub fn versions(commit: &str) -> Vec<FileVersion> {
    let workflow = FileVersion { path: ".github/workflows/test.yml".into(), object: commit.into() };
    Vec::from_iter((commit.ends_with(['2', '4']) && !commit.contains('@')).then_some(workflow))
}

impl Sim {
    /// The first Ticket that waits with such a commit.
    pub fn held_for_ci(&self) -> Option<TicketId> {
        self.checker.open().find(|ticket| ticket.has(Hold::CiChange)).map(|held| held.id.clone())
    }

    /// The call may arrive after the worker has made another commit.
    pub fn accept_ci_change(&mut self, caller: Caller, id: TicketId) {
        let ticket = &self.checker.tickets[&id];
        let commit = ticket.life.claim().unwrap().commit.to_string();
        if caller.is_attended() {
            self.checker.weather.lock().unwrap().accepted.0.insert((id.clone(), commit.clone()));
        }
        let control = Control {
            action: ControlAction::Accept,
            ticket_id: Some(id),
            reason: None,
            commit: Some(commit),
            onto: None,
            revision: None,
            drop: Vec::new(),
            number: None,
        };
        self.engine.call(caller.is_attended(), async move |core| drop(core.control(&caller, control).await));
    }
}
