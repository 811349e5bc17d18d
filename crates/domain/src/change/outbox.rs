//! Recording how an effect went.

use std::time::Duration;

use concierge_ports::backoff::Backoff;
use concierge_ports::records::ids::HostId;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::{Action, Effect};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;

pub const RETRIES: Backoff = Backoff::seconds(1, 60);
/// After this many failures the operator is shown the effect. It is still tried again.
pub const FAILURES_BEFORE_ALERT: u32 = 6;

fn alert_id(effect: &Effect) -> String {
    stuck_alert(&effect.host, &effect.lane)
}

pub fn settle(draft: &mut Draft, effect: &Effect) {
    draft.write(Write::SettleEffect(effect.id.clone()));
    // The alert belongs to the lane, so it also ends when a stop overtakes the effect that raised it.
    draft.write(Write::ClearAlert(alert_id(effect)));
    match &effect.action {
        Action::Stop { ticket, round, .. } => draft.write(Write::FreeSlot { ticket: ticket.clone(), round: *round }),
        Action::Launch { .. }
        | Action::Steer { .. }
        | Action::Notify { .. }
        | Action::Step { .. }
        | Action::WatchBase { .. }
        | Action::KeepUnchecked { .. }
        | Action::KeepWorkSoFar { .. }
        | Action::Preview { .. }
        | Action::Withdraw { .. }
        | Action::StoreResult { .. }
        | Action::RefreshResult { .. }
        | Action::FindLeftovers { .. }
        | Action::CleanUp { .. }
        | Action::ArchiveSessions { .. }
        | Action::TryProject { .. }
        | Action::TryCanaries
        | Action::Land { .. }
        | Action::Release { .. }
        | Action::FollowGoal { .. } => {}
    }
}

pub fn defer(draft: &mut Draft, effect: &Effect, error: &Why) {
    let due_at = draft.now + RETRIES.after(effect.attempts);
    draft.write(Write::DeferEffect { id: effect.id.clone(), due_at, error: draft.scrubbed(&error.english()) });
    if effect.attempts + 1 >= FAILURES_BEFORE_ALERT {
        let detail = why::effect_stuck(&effect.lane, error);
        draft.raise(alert_id(effect), "stuck-effect", detail);
    }
}

/// Tries the effect again after `wait`. Nothing has failed, so this raises no alert.
pub fn postpone(draft: &mut Draft, effect: &Effect, wait: Duration) {
    draft.write(Write::DeferEffect { id: effect.id.clone(), due_at: draft.now + wait, error: String::new() });
}

/// The alert that an effect in that lane keeps failing.
pub fn stuck_alert(host: &HostId, lane: &str) -> String {
    format!("stuck:{host}:{lane}")
}
