//! Merges that GitHub makes in its own time: through its merge queue, or in the background.

use std::time::Duration;

use concierge_ports::outbound::forge::MergeAnswer;
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::time::Timestamp;
use concierge_ports::why;
use reqwest::StatusCode;
use serde::Deserialize;
use serde_json::Value;

use crate::api::{Api, Failure};
use crate::ci::if_allowed;
use crate::place::Place;
use crate::wire::Time;

/// A pull request also leaves the queue when it is merged, and may read as open for a moment after that.
const TIME_TO_SHOW_MERGE: Duration = Duration::from_secs(30);
const RESULT_POLLS: u32 = 15;
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Where an open pull request stands with GitHub's merge queue.
#[derive(Clone, Copy)]
pub enum Standing {
    Outside,
    Queued,
    /// It was taken out this long ago, and has got no commit since.
    Removed(Duration),
}

#[derive(Deserialize)]
struct TimelineItem {
    event: Option<String>,
    created_at: Option<Time>,
}

#[derive(Deserialize)]
#[serde(tag = "status", content = "details", rename_all = "snake_case")]
enum Progress {
    Pending { uuid: String },
    Enqueued {},
    Merged { sha: CommitId },
    Failed { message: String },
}

/// Reads the standing from the timeline, since the pull request itself does not show it. `now` is on GitHub's clock.
pub async fn standing(api: &Api, place: &Place, now: Timestamp) -> Result<Standing, Failure> {
    let timeline = if_allowed(api.list::<TimelineItem>(&place.as_issue("/timeline"), &[]).await)?;
    let items = timeline.map(|list| list.items).unwrap_or_default();
    let latest = items.iter().rev().find_map(|item| match item.event.as_deref()? {
        "added_to_merge_queue" => Some(Standing::Queued),
        "removed_from_merge_queue" => {
            let ago = now.since(item.created_at?.0);
            Some(if ago < TIME_TO_SHOW_MERGE { Standing::Queued } else { Standing::Removed(ago) })
        }
        "committed" | "head_ref_force_pushed" => Some(Standing::Outside),
        _ => None,
    });
    Ok(latest.unwrap_or(Standing::Outside))
}

/// Sends a request to the asynchronous merge API, and waits a short while for its result. That API bypasses no rule
/// unless it is asked to.
pub async fn submit(api: &Api, place: &Place, request: &Value) -> Result<MergeAnswer, Failure> {
    let path = place.as_pull("/merge-async");
    let mut progress: Progress = match api.put(&path, request).await {
        Ok(answer) => answer.json()?,
        // An earlier request is still pending.
        Err(failure) if failure.has_status(StatusCode::CONFLICT) => return Ok(MergeAnswer::Accepted),
        Err(failure) if failure.has_status(StatusCode::BAD_REQUEST) => return Ok(MergeAnswer::Refused(failure.why())),
        Err(failure) if failure.has_status(StatusCode::NOT_FOUND) => {
            return Err(Failure::Unusable(why::github_cannot_merge_later()));
        }
        Err(failure) => return Err(failure),
    };
    for polls in 0..RESULT_POLLS {
        let Progress::Pending { uuid } = &progress else { break };
        let result = format!("{path}/{uuid}");
        if polls > 0 {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        progress = api.get(&result).await?.json()?;
    }
    Ok(match progress {
        Progress::Merged { sha } => MergeAnswer::Merged(sha),
        Progress::Pending { .. } | Progress::Enqueued {} => MergeAnswer::Accepted,
        Progress::Failed { message } => MergeAnswer::Refused(api.quote(&message)),
    })
}
