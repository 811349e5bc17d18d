//! The words that differ between supervising a worker and supervising a reviewer.

use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

pub struct Wording {
    /// The tool with which the Session ends its work.
    pub tool: &'static str,
    pub nudge: fn() -> Why,
    pub demand: fn() -> Why,
    pub gone: fn() -> Why,
}

pub const WORKER: Wording = Wording {
    tool: "superagent_report",
    nudge: why::nudge_worker,
    demand: why::demand_report,
    gone: why::worker_session_gone,
};

const REVIEWER: Wording = Wording {
    tool: "superagent_verdict",
    nudge: why::nudge_reviewer,
    demand: why::demand_verdict,
    gone: why::reviewer_session_gone,
};

impl Wording {
    pub fn of(ticket: &Ticket) -> &'static Self {
        if ticket.state.review.in_round.is_some() { &REVIEWER } else { &WORKER }
    }
}
