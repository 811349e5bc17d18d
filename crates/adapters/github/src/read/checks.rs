//! The Event for a commit that we pushed, and whose checks have failed.

use std::time::Duration;

use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Event, Nature};
use concierge_ports::text::{clip, clip_words};

use super::{Frame, log};
use crate::api::{Api, Failure, Validator};
use crate::ci::{self, ACTIONS, Checks, if_allowed};
use crate::text::paragraphs;
use crate::wire::{Annotation, CheckRun, CommitStatus};

/// How long a failure waits for the commit's other runs. A commit gives only one Event, but a run may never end.
const WAIT_FOR_OTHER_RUNS: Duration = Duration::from_secs(30 * 60);
const OUTPUT_CHARS: usize = 4000;
const DETAILED_RUNS: usize = 10;
/// How many jobs' logs are read. The jobs of a matrix mostly fail in the same way.
const LOGS: usize = 3;

pub enum CiOutcome {
    Failed(Box<Event>),
    /// Has validators if the outcome can change only when the checks do. It has none while a failure waits for other
    /// runs.
    NotFailed(Vec<Validator>),
}

pub async fn read_outcome(api: &Api, frame: &Frame<'_>, commit: &str, now: Timestamp) -> Result<CiOutcome, Failure> {
    let checks = ci::read(api, frame.repository, commit).await?;
    let has_ended = checks.running().is_empty();
    let Checks { runs, statuses, validators } = checks;
    let failed: Vec<_> = runs.iter().filter(|run| run.has_failed()).collect();
    let red: Vec<_> = statuses.iter().filter(|status| ["failure", "error"].contains(&status.state.as_str())).collect();
    let ends = || {
        failed
            .iter()
            .map(|run| run.completed_at.map_or(now, |at| at.0))
            .chain(red.iter().map(|status| status.updated_at.0))
    };
    let (Some(first), Some(last)) = (ends().min(), ends().max()) else {
        return Ok(CiOutcome::NotFailed(validators.unwrap_or_default()));
    };
    let Some(event) =
        frame.event(format!("check-{commit}"), last).filter(|_| has_ended || now.since(first) >= WAIT_FOR_OTHER_RUNS)
    else {
        return Ok(CiOutcome::NotFailed(Vec::new()));
    };
    let names: Vec<_> =
        failed.iter().map(|run| run.name.as_str()).chain(red.iter().map(|it| it.context.as_str())).collect();
    let mut parts = vec![clip_words(&format!("Checks failed on commit {commit}: {}", names.join(", ")), OUTPUT_CHARS)];
    for (index, run) in failed.iter().take(DETAILED_RUNS).enumerate() {
        parts.push(describe_run(api, frame.repository, run, index < LOGS).await?);
    }
    parts.extend(red.iter().take(DETAILED_RUNS).map(|status| describe_status(status)));
    Ok(CiOutcome::Failed(Box::new(Event {
        text: parts.join("\n\n"),
        nature: Nature::FailedCheck { commit: commit.into() },
        url: failed.iter().find_map(|run| run.html_url.clone()),
        ..event
    })))
}

fn describe_status(CommitStatus { context, state, description, target_url, .. }: &CommitStatus) -> String {
    let heading = format!("## {context}: {state}");
    clip_words(
        &paragraphs([&heading].into_iter().chain(target_url).chain(description).map(String::as_str)),
        OUTPUT_CHARS,
    )
}

/// A job of GitHub Actions has no summary. What went wrong is in its annotations and its log.
async fn describe_run(api: &Api, repository: &str, run: &CheckRun, with_log: bool) -> Result<String, Failure> {
    let CheckRun { id, app, name, conclusion, html_url, output, .. } = run;
    let heading = format!("## {name}: {}", conclusion.as_deref().unwrap_or_default());
    let details = [html_url, &output.title, &output.summary, &output.text].into_iter().flatten();
    let mut parts =
        vec![clip_words(&paragraphs([&heading].into_iter().chain(details).map(String::as_str)), OUTPUT_CHARS)];
    if output.annotations_count > 0 {
        let answer =
            if_allowed(api.get(&format!("repos/{repository}/check-runs/{id}/annotations?per_page=100")).await)?;
        let mut annotations: Vec<Annotation> = answer.map(|answer| answer.json()).transpose()?.unwrap_or_default();
        annotations.sort_by_key(|each| each.annotation_level.as_deref() != Some("failure"));
        let line = |Annotation { path, start_line, message, .. }| {
            format!("{path}:{start_line}: {}\n", message.unwrap_or_default())
        };
        parts.push(clip(annotations.into_iter().map(line).collect::<String>().trim_end(), OUTPUT_CHARS));
    }
    if with_log && app.as_ref().is_some_and(|app| app.slug.as_deref() == Some(ACTIONS)) {
        parts.push(match api.download(&format!("repos/{repository}/actions/jobs/{id}/logs")).await {
            Ok(whole) => {
                format!("The end of the step that failed:\n{}", log::failing_part(&String::from_utf8_lossy(&whole)))
            }
            Err(failure) if failure.stops_everything() => return Err(failure),
            Err(failure) => format!("Its log could not be read: {failure}"),
        });
    }
    Ok(paragraphs(parts.iter().map(String::as_str)))
}
