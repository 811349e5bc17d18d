//! Supervision treats a reviewer as it does a worker, in other words.

use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

pub struct Wording {
    /// With which it ends its work.
    pub tool: &'static str,
    pub nudge: &'static str,
    pub demand: &'static str,
    pub gone: fn() -> Why,
}

pub const WORKER: Wording = Wording {
    tool: "superagent_report",
    nudge: "Your turn ended without a closing report, so nobody knows the outcome. Go on with the task, or call \
        superagent_report with \"done\", \"blocked\" or \"failed\".",
    demand: "The watchdog sees no progress. Call superagent_report now, with something new or with how it ended. \
        Otherwise this Ticket fails.",
    gone: why::worker_session_gone,
};

const REVIEWER: Wording = Wording {
    tool: "superagent_verdict",
    nudge: "Your turn ended without a verdict, and nobody reads your chat. Go on with the review, and end it with \
        superagent_verdict.",
    demand: "The watchdog sees no progress. Call superagent_verdict now, or you are replaced. Do not approve what you \
        have not read.",
    gone: why::reviewer_session_gone,
};

impl Wording {
    pub fn of(ticket: &Ticket) -> &'static Self {
        if ticket.state.review.in_round.is_some() { &REVIEWER } else { &WORKER }
    }
}
