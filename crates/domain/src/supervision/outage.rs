//! The model's provider takes no calls. All work is held until a trial call succeeds.

use std::time::Duration;

use concierge_ports::outbound::model::ModelCall;
use concierge_ports::records::installation::{Installation, Outage};
use concierge_ports::records::router::RouterId;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;

use crate::backoff::Backoff;
use crate::change::draft::Draft;
use crate::change::notice;
use crate::change::notice_body::NoticeBody;
use crate::text;

const TRIALS: Backoff = Backoff::seconds(5, 300);
const ASKED_WAIT: (Duration, Duration) = (Duration::from_secs(1), Duration::from_hours(6));
/// A small trial may pass where real work does not. A failure this soon after one is the same outage.
const RELAPSE: Duration = Duration::from_mins(15);
const ALERT: &str = "provider";

pub fn trial() -> ModelCall {
    ModelCall {
        system: "Answer with one word.".into(),
        text: "Ready?".into(),
        max_tokens: 8,
        timeout: Duration::from_mins(1),
    }
}

/// A call has failed. `audience` hears of it if the outage is new.
pub fn strike(
    draft: &mut Draft,
    standing: &mut Installation,
    detail: &str,
    asked: Option<Duration>,
    audience: &[RouterId],
) {
    if standing.state.ongoing_outage().is_some() {
        return;
    }
    let relapse =
        standing.state.outage.take().filter(|last| last.ended_at.is_some_and(|at| draft.now.since(at) < RELAPSE));
    let (since, failures) = relapse.as_ref().map_or((draft.now, 0), |last| (last.since, last.failures));
    // After a relapse the provider's own estimate has been wrong once, so the backoff counts too.
    let asked = asked.map(|asked| if relapse.is_some() { asked.max(TRIALS.after(failures)) } else { asked });
    let note = schedule(draft, standing, since, failures, detail, asked);
    if relapse.is_none() {
        let body = NoticeBody::ProviderHold { note };
        notice::post_to(draft, audience, &format!("provider:{}", draft.hex(16)), &body);
    }
}

pub fn trial_failed(draft: &mut Draft, standing: &mut Installation, detail: &str, asked: Option<Duration>) {
    if let Some(&Outage { since, failures, .. }) = standing.state.ongoing_outage() {
        schedule(draft, standing, since, failures, detail, asked);
    }
}

fn schedule(
    draft: &mut Draft,
    standing: &mut Installation,
    since: Timestamp,
    failures: u32,
    detail: &str,
    asked: Option<Duration>,
) -> String {
    let wait = asked.map_or(TRIALS.after(failures), |asked| asked.clamp(ASKED_WAIT.0, ASKED_WAIT.1));
    let (failed_at, trial_at) = (draft.now, draft.now + wait);
    standing.state.outage = Some(Outage {
        since,
        host: draft.settings.host.clone(),
        failures: failures + 1,
        failed_at,
        trial_at,
        ended_at: None,
    });
    draft.save_standing(standing);
    let detail = text::summarize(detail, 200);
    let is_shared = draft.settings.host != Settings::default().host;
    let detail = if is_shared { format!("on host {}, {detail}", draft.settings.host) } else { detail };
    let note =
        format!("The model's provider refused a call ({detail}). Work waits, and goes on by itself once it answers.");
    draft.raise(ALERT.into(), "provider", note.clone());
    note
}

pub fn end(draft: &mut Draft, standing: &mut Installation) {
    if let Some(outage) = standing.state.outage.as_mut().filter(|outage| outage.ended_at.is_none()) {
        outage.ended_at = Some(draft.now);
        draft.save_standing(standing);
        draft.write(Write::ClearAlert(ALERT.into()));
    }
}

/// When the next trial is due. That is now if the clock was set back.
pub fn due(outage: &Outage, now: Timestamp) -> Timestamp {
    if now < outage.failed_at { now } else { outage.trial_at }
}
