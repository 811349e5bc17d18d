//! What follows when a running Ticket's worker is not in a turn and has made no closing report.

use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::{Observation, Presence, TurnEnding};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::change::prompts;
use crate::supervision::wording::Wording;

pub enum AfterTurn {
    Nudge,
    Pause,
    Refused(ModelError),
    /// The worker is briefed again, unless this error is one too many.
    Retry(Why),
    Fail(Why),
}

/// Decides what follows a turn. `seen` must have been observed while no prompt was waiting to be delivered.
pub fn after_turn(settings: &Settings, ticket: &Ticket, seen: &Observation) -> Option<AfterTurn> {
    let has_read_all = prompts::prompts_read(seen) >= ticket.state.prompts.sent;
    Some(match (seen.presence, &seen.ended) {
        (Presence::Busy, _) => return None,
        (Presence::Gone, _) => AfterTurn::Fail((Wording::of(ticket).gone)()),
        (Presence::Idle, Some(TurnEnding::Completed)) if has_read_all => {
            let has_worked = ticket.state.watch.nudged_at_work != Some(seen.activity.work);
            let is_looping = seen.activity.repeats >= settings.loop_call_limit;
            return (seen.activity.background.is_none() && has_worked && !is_looping).then_some(AfterTurn::Nudge);
        }
        (Presence::Idle, Some(TurnEnding::StoppedByOperator)) => AfterTurn::Pause,
        (Presence::Idle, Some(TurnEnding::Failed(error))) => AfterTurn::Refused(error.clone()),
        (Presence::Idle | Presence::Unloaded, _) => AfterTurn::Retry(why::turn_interrupted()),
    })
}

/// Resets the count of errors in a row if the worker has done work since the last one.
pub fn reset_errors_after_work(ticket: &mut Ticket, seen: &Observation) {
    if std::mem::replace(&mut ticket.state.errors_at_work, seen.activity.work) != seen.activity.work {
        ticket.state.errors = 0;
    }
}

/// Whether stopping the worker now would cut nothing short but a model call.
pub fn is_between_commands(seen: &Observation) -> bool {
    seen.activity.call.is_none() && seen.activity.background.is_none()
}
