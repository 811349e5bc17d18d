//! The check runs of a commit that we pushed.

use std::time::Duration;

use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Event, Nature};
use concierge_ports::text::clip_words;

use super::Frame;
use crate::api::{Answer, Api, Failure, Validator};
use crate::text::paragraphs;
use crate::wire::{CheckRun, CheckRuns};

/// A commit gives one Event, so a failure waits for the other runs, but not for one that never ends.
const PATIENCE: Duration = Duration::from_secs(30 * 60);
const OUTPUT_CHARS: usize = 4000;
const DETAILED_RUNS: usize = 10;

pub enum Verdict {
    Failed(Box<Event>),
    /// With a validator, if only a change can alter that.
    NotFailed(Option<Validator>),
}

pub async fn judge(api: &Api, frame: &Frame<'_>, commit: &str, now: Timestamp) -> Result<Verdict, Failure> {
    if commit.is_empty() || !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(Failure::Unusable("its head is not the id of a commit".into()));
    }
    let path = format!("repos/{}/commits/{commit}/check-runs", frame.repository);
    let runs = api.list_with(&path, &[], |answer: &Answer| Ok(answer.json::<CheckRuns>()?.check_runs)).await?;
    let has_failed = |run: &&CheckRun| matches!(run.conclusion.as_deref(), Some("failure" | "timed_out"));
    let failed: Vec<_> = runs.items.iter().filter(has_failed).collect();
    let ends = || failed.iter().map(|run| run.completed_at.map_or(now, |at| at.0));
    let (Some(first), Some(last)) = (ends().min(), ends().max()) else {
        return Ok(Verdict::NotFailed(runs.end.filter(|_| runs.is_one_page)));
    };
    let is_ripe = runs.items.iter().all(|run| run.status == "completed") || now.since(first) >= PATIENCE;
    let Some(event) = frame.event(format!("check-{commit}"), last).filter(|_| is_ripe) else {
        return Ok(Verdict::NotFailed(None));
    };
    Ok(Verdict::Failed(Box::new(Event {
        text: describe(commit, &failed),
        nature: Nature::FailedCheck { commit: commit.to_owned() },
        url: failed.iter().find_map(|run| run.html_url.clone()),
        ..event
    })))
}

fn describe(commit: &str, failed: &[&CheckRun]) -> String {
    let names: Vec<_> = failed.iter().map(|run| run.name.as_str()).collect();
    let details = failed.iter().take(DETAILED_RUNS).map(|CheckRun { name, conclusion, html_url, output, .. }| {
        let heading = format!("## {name}: {}", conclusion.as_deref().unwrap_or_default());
        let parts = [html_url, &output.title, &output.summary, &output.text].into_iter().flatten();
        clip_words(&paragraphs([&heading].into_iter().chain(parts).map(String::as_str)), OUTPUT_CHARS)
    });
    let summary = clip_words(&format!("Checks failed on commit {commit}: {}", names.join(", ")), OUTPUT_CHARS);
    [summary].into_iter().chain(details).collect::<Vec<_>>().join("\n\n")
}
