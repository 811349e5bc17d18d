//! Which Tickets need the operator.

use concierge_ports::records::ticket::{Hold, Need, Status, Ticket};

pub fn need(ticket: &Ticket) -> Option<Need> {
    match ticket.status {
        Status::Failed => (!ticket.state.dismissed && ticket.state.reopened_as.is_none()).then_some(Need::Failed),
        Status::Queued => ticket.holds.iter().find_map(|hold| match hold {
            Hold::Answer => ticket.wake_at.is_none().then_some(Need::Blocked),
            Hold::Budget => Some(Need::Budget),
            Hold::Stale => Some(Need::Stale),
            Hold::Dependency => (!ticket.state.stuck_on.is_empty()).then_some(Need::Dependency),
            Hold::RedBase => Some(Need::RedBase),
            Hold::Review => Some(Need::Review),
            Hold::CiChange => Some(Need::CiChange),
            Hold::Isolation => Some(Need::Isolation),
            Hold::Provider | Hold::Project | Hold::Paused | Hold::Publish | Hold::Check | Hold::NotBefore => None,
            // One alert stands for all the Tickets that have these.
            Hold::HourlyLimit | Hold::Disk => None,
        }),
        Status::Done => ticket.state.landing.as_ref().filter(|landing| landing.needs_operator).map(|_| Need::Landing),
        Status::Running | Status::Cancelled => None,
    }
}
