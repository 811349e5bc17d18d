//! A Source's row: its id, its health, and taking it over from the JavaScript plugin.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::source_kind::Round;
use concierge_ports::records::ids::{SourceId, ThreadKey};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::source::{CommonConfig, Health, HealthState, Polling, Source, UPGRADED};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;

use crate::change::draft::Draft;
use crate::text;

/// After this many failed rounds in a row, a Source is unhealthy.
const FAILED_ROUNDS: u32 = 3;
const PLACE_CHARS: usize = 200;
const SHORTEST_WAIT: Duration = Duration::from_secs(1);

pub fn unknown(id: &SourceId) -> Error {
    Error::Invalid(format!("no source \"{}\"", text::clip(id.as_str(), 80)))
}

pub fn check_id(id: &SourceId) -> Result<(), Error> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.');
    if (1..=64).contains(&id.as_str().len()) && id.as_str().chars().all(is_plain) {
        return Ok(());
    }
    Err(Error::Invalid("--id must be 1 to 64 ASCII letters, digits, dots, dashes or underscores".into()))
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
    Err(Error::Invalid("a place to answer in is a repository's owner/name, or a channel's id such as C0123ABCD".into()))
}

pub fn allow_place(draft: &mut Draft, source: &mut Source, place: &str) -> Result<(), Error> {
    let mut places = source.common().answer_in;
    places.push(place.into());
    let damaged = || Error::Invalid("its config is damaged. Add it again with `concierge source add`".into());
    source.config.as_object_mut().ok_or_else(damaged)?.insert("answerIn".into(), places.into());
    source.updated_at = draft.now;
    save(draft, source);
    draft.log_general(LogKind::SourcePlaceAllowed, format!("{}: {place}", source.id));
    Ok(())
}

/// The alert that its polls fail.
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

/// The JavaScript plugin's Sources started no work, so nobody has yet chosen to let anyone start it.
pub fn adopt(draft: &mut Draft, source: &mut Source, is_posted_to: bool) {
    let (was_enabled, is_open) = (source.enabled, is_posted_to && has_no_secret(source));
    source.since = draft.now;
    source.enabled = was_enabled && !is_open;
    save(draft, source);
    let (id, alert) = (&source.id, upgrade_alert(&source.id));
    if source.enabled {
        let detail = format!(
            "Source {id} now starts work and posts replies, for events from now on. Check who it allows with \
             `concierge source show --id {id}`, then run `concierge dismiss {alert}`."
        );
        draft.raise(alert, UPGRADED, detail);
    } else if was_enabled {
        let detail = format!(
            "Source {id} has no token, so anyone who can reach it could now start work. It was imported disabled. Add \
             it again with `concierge source add --replace` and --token-file, or open it as it is with `concierge source enable \
             --id {id}`."
        );
        draft.raise(alert, "source-disabled", detail);
    }
}

/// That is now if the clock was set back.
pub fn poll_due(source: &Source, now: Timestamp) -> Timestamp {
    let Polling { polled_at, due_at, .. } = source.polling;
    if now < polled_at { now } else { due_at }
}

/// Call it only once all of the round's events are stored.
pub fn end_round(draft: &mut Draft, source: &Source, round: &Round, stored: usize, filtered: usize) {
    let failures = round.problem.as_ref().map_or(0, |_| source.health.as_ref().map_or(0, |last| last.failures) + 1);
    let (seen, closed) = (round.notifications, round.closures.len());
    let counts = format!("{seen} notifications, {stored} stored, {filtered} filtered, {closed} threads closed");
    let detail = round.problem.as_ref().map_or(counts, |problem| text::summarize(&draft.scrubbed(problem), 300));
    let state = match (failures, stored) {
        (FAILED_ROUNDS.., _) => HealthState::Error,
        (_, 0) => HealthState::Ready,
        _ => HealthState::Working,
    };
    let alert = health_alert(&source.id);
    match state {
        HealthState::Error => {
            draft.raise(alert, "source-unhealthy", format!("Source {} cannot be read: {detail}", source.id))
        }
        HealthState::Ready | HealthState::Working => draft.write(Write::ClearAlert(alert)),
    }
    if let Some(cursor) = round.cursor.as_ref().filter(|_| round.cursor != source.cursor) {
        draft.log_general(LogKind::SourceRound, format!("{} -> {cursor}", source.id));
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
