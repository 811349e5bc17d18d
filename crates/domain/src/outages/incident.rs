//! The course of an incident: from a failed call, through its trials, to its end.

use std::collections::BTreeSet;
use std::time::Duration;

use concierge_ports::backoff::Backoff;
use concierge_ports::outbound::model::{ModelCall, ModelError};
use concierge_ports::records::ids::{HostId, SessionId};
use concierge_ports::records::incident::{Certainty, Incident, Outage, Service};
use concierge_ports::records::installation::Installation;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice;
use crate::change::notice_body::NoticeBody;

pub const TRIALS: Backoff = Backoff::seconds(5, 300);
pub const ASKED_WAIT: (Duration, Duration) = (Duration::from_secs(1), Duration::from_hours(6));
/// A failure this soon after an outage is the same outage.
const SAME_OUTAGE_WITHIN: Duration = Duration::from_mins(15);
/// Work waits for the first trial, so one that takes longer than this is shown like an outage.
const SLOW_TRIAL: Duration = Duration::from_secs(5);
/// Once this many Tickets' calls have failed too, an inconclusive trial counts as an outage.
const FAILURES_TO_CONFIRM: u32 = 3;

/// What the meter has seen of a Session.
#[derive(Clone, Copy)]
pub struct Calls {
    pub was_answered: bool,
    pub calls_again: bool,
}

pub struct Failure {
    pub detail: Why,
    pub retry_after: Option<Duration>,
    /// Whether the error may concern only that one request, and not the service.
    pub is_inconclusive: bool,
}

impl From<&ModelError> for Failure {
    fn from(error: &ModelError) -> Self {
        let retry_after = if let ModelError::Provider { retry_after, .. } = error { *retry_after } else { None };
        Self { detail: error.why(), retry_after, is_inconclusive: matches!(error, ModelError::Other(_)) }
    }
}

/// The call that tests a model. It allows as long an answer as a worker's call does, since some providers want credit
/// for all of that.
pub fn trial_call() -> ModelCall {
    ModelCall {
        system: "Answer with one word.".into(),
        text: "Ready?".into(),
        max_tokens: u32::MAX,
        timeout: Duration::from_mins(1),
    }
}

pub fn ongoing<'a>(installation: &'a Installation, host: &'a HostId, service: &Service) -> Option<&'a Incident> {
    installation.state.ongoing_on(host).find(|incident| incident.service == *service)
}

/// Whether any model on the host is down, or waits for its first trial.
pub fn is_model_down(installation: &Installation, host: &HostId) -> bool {
    let mut incidents = installation.state.ongoing_on(host);
    incidents.any(|incident| matches!(incident.service, Service::Model(_)) && incident.certainty != Certainty::Doubted)
}

/// Applies a rule to this host's incident of the service. If there is none, the rule gets a new one that has ended.
fn change<T>(
    draft: &mut Draft,
    installation: &mut Installation,
    service: &Service,
    rule: impl FnOnce(&mut Draft, &mut Incident) -> T,
) -> T {
    let incidents = &mut installation.state.incidents;
    let host = draft.settings.host.clone();
    let now = draft.now;
    incidents.retain(|incident| incident.outage.ended_at.is_none_or(|at| now.since(at) < SAME_OUTAGE_WITHIN));
    let known =
        incidents.extract_if(.., |incident| incident.service == *service && incident.outage.host == host).next();
    let mut incident = known.unwrap_or_else(|| Incident {
        service: service.clone(),
        outage: Outage { since: now, host, failures: 0, failed_at: now, trial_at: now, ended_at: Some(now) },
        certainty: Certainty::Undecided,
        detail: Why::default(),
        witnesses: 0,
        callers: BTreeSet::new(),
        audience: Vec::new(),
        is_shown: false,
    });
    let outcome = rule(draft, &mut incident);
    incidents.push(incident);
    draft.save_installation(installation);
    outcome
}

/// A call has failed, so a trial is due at once. `audience` hears of it only if it proves to be a new outage.
pub fn record_failure(
    draft: &mut Draft,
    installation: &mut Installation,
    service: &Service,
    detail: &Why,
    audience: Vec<RouterId>,
) -> Certainty {
    change(draft, installation, service, |draft, incident| {
        if incident.outage.ended_at.take().is_some() {
            incident.outage.failed_at = draft.now;
            incident.outage.trial_at = draft.now;
            incident.certainty = Certainty::Undecided;
            incident.witnesses = 0;
            incident.detail = draft.storable_line(detail, 200);
            incident.audience = if incident.outage.failures == 0 { audience } else { Vec::new() };
        }
        incident.witnesses += 1;
        if incident.certainty == Certainty::Doubted && incident.witnesses >= FAILURES_TO_CONFIRM {
            incident.certainty = Certainty::Certain;
        }
        incident.certainty
    })
}

pub fn add_caller(draft: &mut Draft, installation: &mut Installation, service: &Service, session: &SessionId) {
    change(draft, installation, service, |_, incident| incident.callers.insert(session.clone()));
}

pub fn trial_failed(draft: &mut Draft, installation: &mut Installation, service: &Service, failure: &Failure) {
    change(draft, installation, service, |draft, incident| {
        let outage = &mut incident.outage;
        outage.failures += 1;
        let asked = failure.retry_after.map(|asked| asked.clamp(ASKED_WAIT.0, ASKED_WAIT.1));
        outage.failed_at = draft.now;
        outage.trial_at = draft.now + asked.unwrap_or(TRIALS.after(outage.failures));
        let is_doubted = failure.is_inconclusive && incident.witnesses < FAILURES_TO_CONFIRM;
        incident.certainty = if is_doubted { Certainty::Doubted } else { Certainty::Certain };
        incident.detail = draft.storable_line(&failure.detail, 200);
        show(draft, incident);
    });
}

/// When the operator is told of a first trial that has not answered yet. That is now if the clock was set back.
pub fn slow_at(incident: &Incident, now: Timestamp) -> Option<Timestamp> {
    let failed_at = incident.outage.failed_at;
    (!incident.is_shown).then(|| if now < failed_at { now } else { failed_at + SLOW_TRIAL })
}

pub fn trial_is_slow(draft: &mut Draft, installation: &mut Installation, service: &Service) {
    change(draft, installation, service, show);
}

/// Says which service is down, and why.
pub fn describe(service: &Service, detail: &Why) -> Why {
    match service {
        Service::Model(_) => why::model_call_failed(detail),
        Service::Remote(project) => why::remote_unreachable(project, detail),
        Service::Project(project) => why::project_not_configured(project),
    }
}

fn alert(host: &HostId, service: &Service) -> (String, &'static str) {
    match service {
        Service::Model(name) => (format!("provider:{host}:{name}"), "provider"),
        Service::Remote(project) => (format!("remote:{host}:{project}"), "remote"),
        Service::Project(project) => (format!("project:{host}:{project}"), "project-missing"),
    }
}

fn show(draft: &mut Draft, incident: &mut Incident) {
    let host = &draft.settings.host;
    let located = |cause: Why| if *host == Settings::default().host { cause } else { why::on_host(host, cause) };
    let (id, code) = alert(host, &incident.service);
    let detail = incident.detail.clone();
    let reason = match &incident.service {
        Service::Model(name) if name.is_empty() => why::provider_down(located(detail)),
        Service::Model(name) => why::provider_down(located(why::labelled(name, detail))),
        Service::Remote(project) => why::origin_down(project, located(detail)),
        Service::Project(project) => why::project_missing(located(why::project_not_configured(project))),
    };
    let note = reason.english();
    draft.raise(id, code, reason);
    let body = match &incident.service {
        Service::Model(_) => NoticeBody::ProviderHold { note },
        Service::Remote(project) | Service::Project(project) => NoticeBody::ProjectHold { project, note },
    };
    let audience = std::mem::take(&mut incident.audience);
    if !audience.is_empty() {
        notice::post_to(draft, &audience, &format!("{code}:{}", draft.hex(16)), &body);
    }
    incident.is_shown = true;
}

pub fn end(draft: &mut Draft, installation: &mut Installation, service: &Service) {
    change(draft, installation, service, |draft, incident| {
        incident.outage.ended_at = Some(draft.now);
        incident.is_shown = false;
        incident.callers.clear();
        draft.write(Write::ClearAlert(alert(&incident.outage.host, service).0));
    });
}

/// When the next trial is due. That is now if the clock was set back.
pub fn due(outage: &Outage, now: Timestamp) -> Timestamp {
    if now < outage.failed_at { now } else { outage.trial_at }
}

/// Makes every pending trial due now. Returns whether there is any.
pub fn probe_now(draft: &Draft, installation: &mut Installation) -> bool {
    let mut is_any = false;
    for incident in installation.state.incidents.iter_mut().filter(|incident| incident.outage.ended_at.is_none()) {
        // The time only moves earlier, in case the clock is ahead and will be set back.
        incident.outage.trial_at = incident.outage.trial_at.min(draft.now);
        is_any = true;
    }
    is_any
}

/// Drops the outage that version 1.0.0 stored, since it names no model. If it still goes on, the next call finds it
/// again.
pub fn forget_legacy_outage(draft: &mut Draft, installation: &mut Installation) {
    if installation.state.outage.take().is_some() {
        draft.write(Write::ClearAlert("provider".into()));
        draft.save_installation(installation);
    }
}

pub fn has_project(settings: &Settings, name: &str) -> bool {
    settings.projects.keys().any(|known| known.eq_ignore_ascii_case(name))
}

/// Ends the incidents of missing projects that this host has again.
pub fn end_for_returned_projects(draft: &mut Draft, installation: &mut Installation, is_back: impl Fn(&str) -> bool) {
    for Incident { service, .. } in installation.state.ongoing_on(&draft.settings.host).cloned().collect::<Vec<_>>() {
        if matches!(&service, Service::Project(name) if is_back(name)) {
            end(draft, installation, &service);
        }
    }
}
