//! What follows when a running Ticket's worker is not in a turn and has made no closing report.

use std::time::Duration;

use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::{Observation, Presence, TurnEnding};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;

use crate::change::prompts;

pub const NUDGE: &str = "Your turn ended without a closing report, so nobody knows the outcome. Go on with the task, \
    or call superagent_report with \"done\", \"blocked\" or \"failed\".";

pub enum AfterTurn {
    Nudge,
    Pause,
    Outage {
        detail: String,
        retry_after: Option<Duration>,
    },
    /// Brief it again, unless this error is one too many.
    Retry(String),
    Fail(&'static str),
}

/// `seen` must have been observed while nothing was on its way to the worker.
pub fn after_turn(settings: &Settings, ticket: &Ticket, seen: &Observation) -> Option<AfterTurn> {
    let has_read_all = prompts::prompts_read(seen) >= ticket.state.prompts.sent;
    Some(match (seen.presence, &seen.ended) {
        (Presence::Busy, _) => return None,
        (Presence::Gone, _) => AfterTurn::Fail("the worker's Session was archived or deleted"),
        (Presence::Idle, Some(TurnEnding::Completed)) if has_read_all => {
            let has_worked = ticket.state.watch.nudged_at_work != Some(seen.activity.work);
            let is_looping = seen.activity.repeats >= settings.loop_call_limit;
            return (seen.activity.background.is_none() && has_worked && !is_looping).then_some(AfterTurn::Nudge);
        }
        (Presence::Idle, Some(TurnEnding::StoppedByOperator)) => AfterTurn::Pause,
        (Presence::Idle, Some(TurnEnding::Failed(ModelError::Provider { detail, retry_after }))) => {
            AfterTurn::Outage { detail: detail.clone(), retry_after: *retry_after }
        }
        (Presence::Idle, Some(TurnEnding::Failed(error))) => {
            AfterTurn::Retry(format!("the model call failed: {error}"))
        }
        (Presence::Idle | Presence::Unloaded, _) => AfterTurn::Retry("the worker's turn was interrupted".into()),
    })
}
