//! Comments and pull requests. GitHub has no idempotency key, so each is looked for before it is made.

use std::time::Duration;

use concierge_ports::outbound::source_kind::{NewPullRequest, OpenedPullRequest};
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::ids::OutboundId;
use concierge_ports::text::clip;
use reqwest::StatusCode;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::api::{Api, Failure};
use crate::place::Place;
use crate::wire::{Comment, PullRequest, iso, login_of};

const BODY_CHARS: usize = 65_536;
const TITLE_CHARS: usize = 256;
const MARKER_START: &str = "\n\n<!-- concierge:";
const MARKER_END: &str = " -->";
const KEY_CHARS: usize = 200;
pub const TEXT_LIMIT: usize = BODY_CHARS - MARKER_START.len() - KEY_CHARS - MARKER_END.len();
/// How far our clock may be ahead of GitHub's.
const CLOCK_ERROR: Duration = Duration::from_secs(7 * 24 * 3600);

pub async fn comment(api: &Api, message: &Outbound) -> Result<(), Failure> {
    let place = Place::of_address(&message.address)
        .ok_or_else(|| Failure::Unusable("the address names no repository and number".into()))?;
    api.confirm_account().await?;
    let (path, marker) = (place.as_issue("/comments"), marker(&message.id));
    let earlier = api.list::<Comment>(&path, &[("since", &iso(message.created_at - CLOCK_ERROR))]).await?;
    // Anyone can copy a marker, and a worker's text can hold one, so only the end of a comment of ours counts.
    let has_arrived = earlier.items.iter().any(|comment| {
        login_of(comment.user.as_ref()).is_some_and(|login| api.config.is_us(login))
            && comment.body.trim_end().ends_with(marker.trim_start())
    });
    if !has_arrived {
        api.create(&path, &json!({ "body": clip(&message.text, TEXT_LIMIT) + &marker })).await?;
    }
    Ok(())
}

/// An id that could end the HTML comment, or is too long, is replaced by its digest.
fn marker(id: &OutboundId) -> String {
    let id = id.as_str();
    let is_plain = id.len() <= KEY_CHARS && id.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte));
    let key = if is_plain { id.to_owned() } else { hex::encode(Sha256::digest(id)) };
    format!("{MARKER_START}{key}{MARKER_END}")
}

pub fn without_marker(body: &str) -> &str {
    let is_key = |rest: &str| rest.strip_suffix(MARKER_END).is_some_and(|key| !key.contains(char::is_whitespace));
    body.rsplit_once(MARKER_START).filter(|(_, rest)| is_key(rest)).map_or(body, |(text, _)| text)
}

pub async fn pull_request(api: &Api, new: &NewPullRequest) -> Result<OpenedPullRequest, Failure> {
    let unlisted = || Failure::Unusable(format!("this Source does not watch {}", clip(&new.repository, 200)));
    let repository = api.config.watched(&new.repository).ok_or_else(unlisted)?;
    api.confirm_account().await?;
    let pull = match existing(api, repository, &new.branch).await? {
        Some(pull) => pull,
        None => create(api, repository, new).await?,
    };
    let place = Place::new(repository, pull.number).ok_or_else(|| Failure::Broken("GitHub gave no number".into()))?;
    Ok(OpenedPullRequest { thread: place.to_string(), url: pull.html_url })
}

async fn create(api: &Api, repository: &str, new: &NewPullRequest) -> Result<PullRequest, Failure> {
    let (title, body) = (clip(&new.title, TITLE_CHARS), clip(&new.body, BODY_CHARS));
    let request = json!({ "title": title, "body": body, "head": new.branch, "base": new.base });
    match api.create(&format!("repos/{repository}/pulls"), &request).await {
        // An earlier attempt may have arrived since we looked.
        Err(failure) if failure.has_status(StatusCode::UNPROCESSABLE_ENTITY) => {
            existing(api, repository, &new.branch).await?.ok_or(failure)
        }
        created => created?.json(),
    }
}

/// The branch's open pull request, or else its newest. A fork's branch of the same name is not ours.
async fn existing(api: &Api, repository: &str, branch: &str) -> Result<Option<PullRequest>, Failure> {
    let head = format!("{}:{branch}", repository.split('/').next().unwrap_or_default());
    let path = format!("repos/{repository}/pulls");
    let pulls: Vec<PullRequest> = api.list(&path, &[("head", &head), ("state", "all")]).await?.items;
    let ours = pulls.into_iter().filter(|pull| pull.head.name == branch && pull.head.repo == pull.base.repo);
    Ok(ours.max_by_key(|pull| (pull.state == "open", pull.number)))
}
