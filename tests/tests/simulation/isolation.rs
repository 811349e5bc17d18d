//! Tickets from outside, on machines that cannot isolate them in full (invariant 15).

use std::collections::BTreeMap;

use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::outbound::sandbox::{Canary, Subject};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Hold, Origin, Status, Ticket};

use crate::World;
use crate::engine::now;
use crate::run::Sim;

/// `world` is that of the host which has moved the Ticket.
pub fn check_move(world: &World, all: &BTreeMap<TicketId, Ticket>, before: &Ticket, after: &Ticket) {
    let earlier = after.state.after.iter().chain(&after.state.continues).chain(&after.reopened_from);
    let is_outside =
        after.origin == Origin::Source || earlier.filter_map(|id| all.get(id)).any(|it| it.origin == Origin::Source);
    if is_outside && before.status() == Status::Queued && after.status() == Status::Running {
        let sandbox = now(world.core.sandbox(&Subject { ticket: after.id.clone(), command: None })).unwrap();
        assert!(sandbox.is_outside, "invariant 15: {} has the operator's sandbox", after.id);
        let is_unaccepted = now(world.core.isolation()).unwrap().holds_outside_work();
        assert!(!is_unaccepted, "invariant 15: {} has started, though nobody has accepted the gaps", after.id);
    }
}

impl Sim {
    pub fn open_gaps(&mut self) {
        self.world.canaries.let_through(&[Canary::Port]);
        self.on_each_host(|sim| now(sim.world.core.ask_for_canaries()).unwrap());
        self.wake_every_host();
    }

    pub fn is_held_for_isolation(&self) -> bool {
        self.checker.open().any(|ticket| ticket.has(Hold::Isolation))
    }

    /// For the host that is acting.
    pub fn accept_isolation(&mut self) {
        self.engine.call(true, async |core| drop(core.accept_isolation().await));
    }
}
