//! Which Tickets need the operator.

use concierge_ports::records::landing::{Landing, LandingState};
use concierge_ports::records::life::{Blocker, Ending, Life};
use concierge_ports::records::ticket::{Hold, Need, Ticket};

pub fn need(ticket: &Ticket) -> Option<Need> {
    let state = &ticket.state;
    match &ticket.life {
        Life::Queued(..) | Life::Finishing(..) => {
            ticket.holds().into_iter().find_map(|hold| need_of_hold(ticket, hold))
        }
        Life::Closed { ending: Ending::Failed(_), .. } => {
            // A goal needs the operator for its failed steps.
            let is_goals = state.part_of.is_some() && state.resolves.is_none() && state.revises.is_none();
            (!state.dismissed && state.reopened_as.is_none() && !is_goals).then_some(Need::Failed)
        }
        Life::Closed { ending: Ending::Done, .. } => need_of_result(state.landing.as_ref()?),
        Life::Running(_) | Life::Closed { ending: Ending::Cancelled(_), .. } => None,
    }
}

fn need_of_hold(ticket: &Ticket, hold: Hold) -> Option<Need> {
    match hold {
        Hold::Answer => ticket.life.blockers().contains(&Blocker::Answer(None)).then_some(Need::Blocked),
        Hold::Budget => Some(Need::Budget),
        Hold::Stale => Some(Need::Stale),
        Hold::Dependency => {
            (!ticket.state.stuck_on.is_empty() && ticket.state.part_of.is_none()).then_some(Need::Dependency)
        }
        Hold::Plan => Some(Need::Plan),
        Hold::Steps => ticket.state.goal.as_ref()?.has_failure().then_some(Need::Step),
        Hold::RedBase => Some(Need::RedBase),
        Hold::Review => Some(Need::Review),
        Hold::CiChange => Some(Need::CiChange),
        Hold::Isolation => Some(Need::Isolation),
        Hold::Provider | Hold::Project | Hold::Paused | Hold::Publish | Hold::Check | Hold::NotBefore => None,
        // These holds have one alert for all their Tickets, so no single Ticket needs the operator.
        Hold::HourlyLimit | Hold::Disk => None,
    }
}

fn need_of_result(landing: &Landing) -> Option<Need> {
    if landing.is_stuck() {
        return Some(Need::Landing);
    }
    (landing.code() == LandingState::Waiting).then_some(Need::Result)
}
