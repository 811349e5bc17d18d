//! A Ticket's wait for a service, and what follows when the failure was its own.

use std::time::Duration;

use concierge_ports::backoff::Backoff;
use concierge_ports::outbound::model::ModelError;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::HostId;
use concierge_ports::records::incident::{Certainty, Incident, Service, Setback, Wait};
use concierge_ports::records::installation::Installation;
use concierge_ports::records::life::Blocker;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::Why;

use crate::change::draft::Draft;
use crate::change::notice;
use crate::outages::incident::{self, ASKED_WAIT, TRIALS};
use crate::ticket::{ending, holds};

/// How long a Ticket waits before a retry, after a failure of its own.
const RETRY_BACKOFF: Backoff = Backoff::seconds(5, 300).times(3);

pub fn classify_failure(error: &ModelError) -> Setback {
    match error {
        ModelError::Provider { detail, retry_after } if retry_after.is_some() || detail.starts_with("RATE_LIMIT") => {
            Setback::Congested { retry_after: *retry_after }
        }
        ModelError::Provider { .. } | ModelError::TimedOut => Setback::Unavailable,
        ModelError::Other(_) => Setback::Rejected,
    }
}

/// Holds the Ticket for a service, in place of any other. It finds out about that other one again when it goes on.
fn put(draft: &mut Draft, ticket: &mut Ticket, service: &Service, detail: &Why, setback: Option<Setback>) {
    let why = incident::describe(service, &draft.storable_line(detail, 400));
    holds::put(draft, ticket, Blocker::Service(Box::new(Wait { service: service.clone(), why, setback, rest: None })));
}

/// The Ticket's own call has failed. It alone is held, and a trial decides what that means.
pub fn refused(
    draft: &mut Draft,
    installation: &mut Installation,
    ticket: &mut Ticket,
    service: &Service,
    detail: &Why,
    setback: Setback,
) {
    let certainty =
        incident::record_failure(draft, installation, service, detail, notice::audience(draft.settings, ticket));
    put(draft, ticket, service, detail, (certainty != Certainty::Certain).then_some(setback));
}

/// Holds a Ticket that has not tried the service itself.
pub fn join(draft: &mut Draft, ticket: &mut Ticket, incident: &Incident) {
    put(draft, ticket, &incident.service, &incident.detail, None);
}

/// Holds a Ticket whose project this host no longer has. Returns whether it did.
pub fn if_project_is_missing(draft: &mut Draft, installation: &mut Installation, ticket: &mut Ticket) -> bool {
    let name = ticket.state.checkout.as_ref().map(|checkout| &checkout.project);
    let Some(name) = name.filter(|name| !incident::has_project(draft.settings, name)) else { return false };
    let service = Service::Project(name.clone());
    incident::record_failure(draft, installation, &service, &Why::default(), notice::audience(draft.settings, ticket));
    put(draft, ticket, &service, &Why::default(), None);
    true
}

/// Holds a Ticket for which the config names a model that the Harness does not have.
pub fn for_unknown_model(
    draft: &mut Draft,
    installation: &mut Installation,
    ticket: &mut Ticket,
    name: &str,
    why: &Why,
) {
    let service = Service::Model(name.into());
    incident::record_failure(draft, installation, &service, why, notice::audience(draft.settings, ticket));
    put(draft, ticket, &service, why, None);
}

/// The incident that keeps a Ticket from starting on this host, where its worker would be loaded with `model`.
pub fn blocking_incident<'a>(
    installation: &'a Installation,
    host: &'a HostId,
    model: &Service,
    ticket: &Ticket,
) -> Option<&'a Incident> {
    let needs = |service: &Service| match (service, ticket.life.stage()) {
        (Service::Model(_), stage) => service == model && (stage < Some(Stage::Check) || stage == Some(Stage::Review)),
        (Service::Remote(name), Some(Stage::Clone)) => {
            ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.project == *name)
        }
        (Service::Remote(_) | Service::Project(_), _) => false,
    };
    installation
        .state
        .ongoing_on(host)
        .find(|incident| incident.certainty != Certainty::Doubted && needs(&incident.service))
}

/// Counts the failure against the Ticket, since the service answers others. After an outage the service may still be
/// unstable, so the backoff is at least as long as the last wait for a trial.
pub fn blame(draft: &mut Draft, ticket: &mut Ticket, failed_trials: u32) {
    let Some(mut wait) = ticket.life.wait().cloned() else { return };
    let own = RETRY_BACKOFF.after(ticket.state.errors);
    let own = if failed_trials > 0 { own.max(TRIALS.after(failed_trials)) } else { own };
    let (retries, backoff) = match wait.setback.take() {
        Some(Setback::Rejected) | None => (ending::RETRIES, Duration::ZERO),
        Some(Setback::Unavailable) => (3, own),
        Some(Setback::Congested { retry_after }) => (9, own.max(retry_after.unwrap_or_default().min(ASKED_WAIT.1))),
    };
    // Finished work is never given up for a remote.
    let retries = if ticket.has(Hold::Publish) { u32::MAX } else { retries };
    if ending::survives_up_to(draft, ticket, &wait.why, retries) {
        let wait = Wait { rest: Some((draft.now, draft.now + backoff)), ..wait };
        holds::put(draft, ticket, Blocker::Service(Box::new(wait)));
    } else {
        // If it was the reviewer who failed, the Ticket is still open, and the next reviewer starts at once.
        release(draft, ticket);
    }
}

/// When the Ticket's backoff after a failure of its own ends. The backoff is over if the clock was set back.
pub fn backoff_end(ticket: &Ticket, now: Timestamp) -> Option<Timestamp> {
    let (from, until) = ticket.life.wait()?.rest?;
    (from..until).contains(&now).then_some(until)
}

pub fn release(draft: &mut Draft, ticket: &mut Ticket) {
    for hold in [Hold::Provider, Hold::Project] {
        holds::lift(draft, ticket, hold);
    }
}
