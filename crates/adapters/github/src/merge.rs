//! Merging a pull request, under the repository's rules.

use std::time::Duration;

use concierge_ports::outbound::forge::{MergeAnswer, MergeRequest, Mergeability, PullRequestState};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::time::Timestamp;
use concierge_ports::text::clip;
use concierge_ports::why::{self, Why};
use reqwest::StatusCode;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::api::{Api, Failure};
use crate::merge_queue::{self, Standing};
use crate::place::Place;
use crate::rules::Rules;
use crate::wire::{ChangedFile, Time};
use crate::{ci, stack};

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
    stack: Option<IgnoredAny>,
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

    let standing = merge_queue::standing(api, &place, answer.date).await?;
    let mergeability = match standing {
        Standing::Queued => Mergeability::Queued,
        _ => mergeability_of(api, &place, &pull, answer.date).await?,
    };
    let dequeued_ago = match standing {
        // A conflict takes it out of the queue too, and a worker can resolve that.
        Standing::Removed(ago) if pull.mergeable_state != "dirty" => Some(ago),
        _ => None,
    };
    let can_rebase = pull.rebaseable != Some(false);
    Ok(PullRequestState::Open { head: pull.head.sha, base: pull.base.name, mergeability, can_rebase, dequeued_ago })
}

async fn mergeability_of(
    api: &Api,
    place: &Place,
    pull: &PullRequest,
    now: Timestamp,
) -> Result<Mergeability, Failure> {
    if let Some(why) = held_by_stack(api, place, pull).await? {
        return Ok(Mergeability::Forbidden(why));
    }
    let obstacle = match pull.mergeable_state.as_str() {
        _ if pull.draft => Some(why::github_pull_is_draft()),
        "clean" | "has_hooks" | "unstable" => held_by_checks(api, place.repository(), pull, now).await?,
        "behind" | "dirty" => return Ok(Mergeability::NeedsBase),
        "blocked" => held_by_rules(api, place, pull, now).await?,
        _ => Some(why::github_mergeability_unknown()),
    };
    Ok(obstacle.map_or(Mergeability::Allowed, Mergeability::Forbidden))
}

async fn held_by_stack(api: &Api, place: &Place, pull: &PullRequest) -> Result<Option<Why>, Failure> {
    if pull.stack.is_some() { stack::obstacle(api, place).await } else { Ok(None) }
}

/// Why a pull request that GitHub calls `blocked` may not be merged, if it may not.
async fn held_by_rules(api: &Api, place: &Place, pull: &PullRequest, now: Timestamp) -> Result<Option<Why>, Failure> {
    let rules = Rules::of(api, place.repository(), &pull.base.name).await?;
    match rules.broken(api, place, &pull.head.sha).await? {
        Some(rule) => Ok(Some(why::github_rules_forbid(rule))),
        // The queue may be all that blocks it. If it is not, the queue refuses it and says why.
        None if rules.has_merge_queue() => held_by_checks(api, place.repository(), pull, now).await,
        None => Ok(Some(why::github_rules_forbid(rules.suspected()))),
    }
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

pub async fn merge(api: &Api, request: &MergeRequest<'_>) -> Result<MergeAnswer, Failure> {
    let place = place(api, request.thread)?;
    api.confirm_account().await?;
    match merge_as_base_demands(api, &place, request).await {
        Err(refusal) if refusal.has_status(StatusCode::FORBIDDEN) && changes_workflows(api, &place).await? => {
            Err(Failure::Unusable(why::merge_needs_workflow_permission(refusal.why())))
        }
        answer => answer,
    }
}

async fn changes_workflows(api: &Api, place: &Place) -> Result<bool, Failure> {
    let files = ci::if_allowed(api.list::<ChangedFile>(&place.as_pull("/files"), &[]).await)?;
    Ok(files.is_some_and(|files| files.items.iter().any(|file| file.filename.starts_with(".github/workflows/"))))
}

/// The plain merge serves wherever it can, since not every server has the asynchronous one.
async fn merge_as_base_demands(api: &Api, place: &Place, request: &MergeRequest<'_>) -> Result<MergeAnswer, Failure> {
    let pull: PullRequest = api.get(&place.as_pull("")).await?.json()?;
    let enqueue = json!({ "sha": request.head, "merge_action": "merge_queue" });
    if Rules::of(api, place.repository(), &pull.base.name).await?.has_merge_queue() {
        return submit_alone(api, place, &enqueue).await;
    }
    let mut direct = json!({ "sha": request.head, "merge_method": request.method });
    if pull.stack.is_some() {
        direct["merge_action"] = "default".into();
        return submit_alone(api, place, &direct).await;
    }
    // GitHub answers 405 for what its rules forbid, and 409 if the head is not that commit.
    match api.put(&place.as_pull("/merge"), &direct).await {
        Ok(answer) => Ok(MergeAnswer::Merged(answer.json::<Merged>()?.sha)),
        Err(refusal) if refusal.has_status(StatusCode::CONFLICT) => Ok(MergeAnswer::Refused(refusal.why())),
        // A branch's protection can demand the queue too, and only an admin could read that.
        Err(refusal) if refusal.has_status(StatusCode::METHOD_NOT_ALLOWED) => {
            match ci::if_allowed(submit_alone(api, place, &enqueue).await)? {
                None | Some(MergeAnswer::Refused(_)) => Ok(MergeAnswer::Refused(refusal.why())),
                Some(answer) => Ok(answer),
            }
        }
        Err(failure) => Err(failure),
    }
}

/// An asynchronous merge takes along all that is below in a stack, so the stack is read just before it.
async fn submit_alone(api: &Api, place: &Place, request: &Value) -> Result<MergeAnswer, Failure> {
    let pull: PullRequest = api.get(&place.as_pull("")).await?.json()?;
    match held_by_stack(api, place, &pull).await? {
        Some(why) => Ok(MergeAnswer::Refused(why)),
        None => merge_queue::submit(api, place, request).await,
    }
}
