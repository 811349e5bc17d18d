//! Merging a pull request, under the repository's rules.

use std::time::Duration;

use concierge_ports::outbound::forge::{MergeRequest, Mergeability, PullRequestState};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::time::Timestamp;
use concierge_ports::text::clip;
use concierge_ports::why::{self, Why};
use reqwest::StatusCode;
use serde::Deserialize;
use serde_json::json;

use crate::api::{Api, Failure};
use crate::ci;
use crate::place::Place;
use crate::wire::Time;

/// For this long after a push, a commit with no checks may still get some.
const TIME_TO_BEGIN: Duration = Duration::from_mins(2);
const NAMES_CHARS: usize = 300;

#[derive(Deserialize)]
struct PullRequest {
    state: String,
    merged: bool,
    merge_commit_sha: Option<CommitId>,
    #[serde(default)]
    draft: bool,
    mergeable_state: String,
    rebaseable: Option<bool>,
    updated_at: Time,
    head: Branch,
    base: Branch,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(rename = "ref")]
    name: String,
    sha: CommitId,
}

#[derive(Deserialize)]
struct Merged {
    sha: CommitId,
}

fn place(api: &Api, thread: &str) -> Result<Place, Failure> {
    let place = Place::of_thread(thread).filter(|place| api.config.watched(place.repository()).is_some());
    place.ok_or_else(|| Failure::Unusable(why::github_not_watched(clip(thread, 200))))
}

pub async fn state(api: &Api, thread: &str) -> Result<PullRequestState, Failure> {
    let place = place(api, thread)?;
    let answer = api.get(&place.as_pull("")).await?;
    let pull: PullRequest = answer.json()?;
    if pull.merged {
        return Ok(PullRequestState::Merged { head: pull.head.sha, commit: pull.merge_commit_sha });
    }
    if pull.state != "open" {
        return Ok(PullRequestState::Closed);
    }

    let mergeability = match pull.mergeable_state.as_str() {
        _ if pull.draft => Mergeability::Forbidden(why::github_pull_is_draft()),
        "clean" | "has_hooks" | "unstable" => {
            let why = held_by_checks(api, place.repository(), &pull, answer.date).await?;
            why.map_or(Mergeability::Allowed, Mergeability::Forbidden)
        }
        "behind" | "dirty" => Mergeability::NeedsBase,
        "blocked" => Mergeability::Forbidden(why::github_rules_forbid()),
        _ => Mergeability::Forbidden(why::github_mergeability_unknown()),
    };
    let can_rebase = pull.rebaseable != Some(false);
    Ok(PullRequestState::Open { head: pull.head.sha, base: pull.base.name, mergeability, can_rebase })
}

/// Why the checks forbid a merge, if they do. GitHub itself ignores a check that no rule requires.
async fn held_by_checks(
    api: &Api,
    repository: &str,
    pull: &PullRequest,
    now: Timestamp,
) -> Result<Option<Why>, Failure> {
    let checks = ci::read(api, repository, &pull.head.sha).await?;
    let [unpassed, running] = [checks.unpassed(), checks.running()].map(|names| clip(&names.join(", "), NAMES_CHARS));
    let is_early = checks.is_empty() && now.since(pull.updated_at.0) < TIME_TO_BEGIN;
    Ok(if !unpassed.is_empty() {
        Some(why::github_checks_not_passed(unpassed))
    } else if !running.is_empty() {
        Some(why::github_checks_running(running))
    } else if pull.mergeable_state == "unstable" {
        // The token may not see that check.
        Some(why::github_unseen_check_failed())
    } else if is_early && ci::is_expected(api, repository, &pull.base.sha).await? {
        Some(why::github_checks_not_begun())
    } else {
        None
    })
}

/// GitHub answers 405 for what its rules forbid, and 409 if the head is not that commit.
pub async fn merge(api: &Api, request: &MergeRequest<'_>) -> Result<Result<CommitId, Why>, Failure> {
    let path = place(api, request.thread)?.as_pull("/merge");
    api.confirm_account().await?;
    match api.put(&path, &json!({ "sha": request.head, "merge_method": request.method })).await {
        Ok(answer) => Ok(Ok(answer.json::<Merged>()?.sha)),
        Err(refusal)
            if [StatusCode::METHOD_NOT_ALLOWED, StatusCode::CONFLICT].iter().any(|it| refusal.has_status(*it)) =>
        {
            Ok(Err(refusal.why()))
        }
        Err(failure) => Err(failure),
    }
}
