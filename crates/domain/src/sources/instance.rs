//! A Source's row: its id, its health, and taking it over from the JavaScript plugin.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::source_kind::Round;
use concierge_ports::records::ids::{SourceId, ThreadKey};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::source::{CommonConfig, Health, HealthState, Polling, Source, UPGRADED};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::text;

/// After this many failed rounds in a row, a Source is unhealthy.
const FAILED_ROUNDS: u32 = 3;
const PLACE_CHARS: usize = 200;
const SHORTEST_WAIT: Duration = Duration::from_secs(1);

pub fn unknown(id: &SourceId) -> Error {
    Error::Invalid(why::no_such_source(text::clip(id.as_str(), 80)))
}

pub fn check_id(id: &SourceId) -> Result<(), Error> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.');
    if (1..=64).contains(&id.as_str().len()) && id.as_str().chars().all(is_plain) {
        return Ok(());
    }
    Err(Error::Invalid(why::source_id_invalid()))
}

pub fn save(draft: &mut Draft, source: &mut Source) {
    source.revision += 1;
    draft.write(Write::PutSource(Box::new(source.clone())));
}

/// The name of a repository or a channel, as the operator wrote it. An error leaves it out, as a URL may hold a token.
pub fn place(written: &str) -> Result<String, Error> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.' | '/');
    let place = written.trim();
    if (1..=PLACE_CHARS).contains(&place.len()) && place.chars().all(is_plain) {
        return Ok(place.into());
    }
    Err(Error::Invalid(why::place_invalid()))
}

pub fn allow_place(draft: &mut Draft, source: &mut Source, place: &str) -> Result<(), Error> {
    let mut places = source.common().answer_in;
    places.push(place.into());
    let damaged = || Error::Invalid(why::source_config_damaged());
    source.config.as_object_mut().ok_or_else(damaged)?.insert("answerIn".into(), places.into());
    source.updated_at = draft.now;
    save(draft, source);
    draft.log_general(LogKind::SourcePlaceAllowed, why::labelled(&source.id, place));
    Ok(())
}

/// The id of the alert that a Source's polls fail.
pub fn health_alert(id: &SourceId) -> String {
    format!("source-health:{id}")
}

pub fn unmapped_alert(id: &SourceId) -> String {
    format!("unmapped:{id}")
}

pub fn upgrade_alert(id: &SourceId) -> String {
    format!("{UPGRADED}:{id}")
}

/// The alert that a Thread has used up its follow-ups.
pub fn follow_up_alert(thread: &ThreadKey) -> String {
    format!("follow-ups:{thread}")
}

/// Whether its row names no secret, so that it takes whatever is posted to it.
fn has_no_secret(source: &Source) -> bool {
    let CommonConfig { token_file, token_env, has_token, .. } = source.common();
    token_file.is_none() && token_env.is_none() && !has_token && source.config["token"].is_null()
}

/// Takes over a Source of the JavaScript plugin. Those started no work, so the operator is alerted that this one now
/// does, and one with no secret is disabled.
pub fn adopt(draft: &mut Draft, source: &mut Source, is_posted_to: bool) {
    let (was_enabled, is_open) = (source.enabled, is_posted_to && has_no_secret(source));
    source.since = draft.now;
    source.enabled = was_enabled && !is_open;
    save(draft, source);
    let (id, alert) = (&source.id, upgrade_alert(&source.id));
    if source.enabled {
        let detail = why::source_upgraded(id, &alert);
        draft.raise(alert, UPGRADED, detail);
    } else if was_enabled {
        draft.raise(alert, "source-disabled", why::source_imported_disabled(id));
    }
}

/// When the Source is next polled. That is now if the clock was set back.
pub fn poll_due(source: &Source, now: Timestamp) -> Timestamp {
    let Polling { polled_at, due_at, .. } = source.polling;
    if now < polled_at { now } else { due_at }
}

/// Call it only once all of the round's events are stored.
pub fn end_round(draft: &mut Draft, source: &Source, round: &Round, stored: usize, filtered: usize) {
    let failures = round.problem.as_ref().map_or(0, |_| source.health.as_ref().map_or(0, |last| last.failures) + 1);
    let counts = why::poll_counts(round.notifications, stored, filtered, round.closures.len());
    let detail = round.problem.as_ref().map_or(counts, |problem| draft.storable_line(problem, 300));
    let state = match (failures, stored) {
        (FAILED_ROUNDS.., _) => HealthState::Error,
        (_, 0) => HealthState::Ready,
        _ => HealthState::Working,
    };
    let alert = health_alert(&source.id);
    match state {
        HealthState::Error => draft.raise(alert, "source-unhealthy", why::source_unreadable(&source.id, &detail)),
        HealthState::Ready | HealthState::Working => draft.write(Write::ClearAlert(alert)),
    }
    if let Some(cursor) = round.cursor.as_ref().filter(|_| round.cursor != source.cursor) {
        draft.log_general(LogKind::SourceRound, Why::quote(format!("{} -> {cursor}", source.id)));
    }
    let (due_at, checkpoint) = (draft.now + round.wait.max(SHORTEST_WAIT), round.checkpoint.clone());
    draft.write(Write::CheckSource { id: source.id.clone(), revision: source.revision });
    draft.write(Write::MoveSource {
        id: source.id.clone(),
        cursor: round.cursor.clone(),
        health: Some(Health { state, detail, at: draft.now, failures }),
        polling: Some(Polling { polled_at: draft.now, due_at, checkpoint }),
    });
}
