//! Comments and reactions. GitHub has no idempotency key, so each comment is looked for before it is made.

use std::time::Duration;

use concierge_ports::outbound::conversation::{STATUS_PREFIX, SharedFile};
use concierge_ports::records::address::{INLINE, IS_GIST, IS_RESULT, REVIEWED_COMMIT, WANTS_REVIEW};
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::ids::OutboundId;
use concierge_ports::text::clip;
use concierge_ports::why;
use reqwest::StatusCode;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::api::{Api, Failure};
use crate::place::Place;
use crate::review;
use crate::wire::{Posted, iso, login_of};

pub const BODY_CHARS: usize = 65_536;
const MARKER_START: &str = "\n\n<!-- concierge:";
const MARKER_END: &str = " -->";
const GIST_CHARS: usize = 400;
const KEY_CHARS: usize = 200;
pub const TEXT_LIMIT: usize = BODY_CHARS - MARKER_START.len() - KEY_CHARS - MARKER_END.len();
/// How far our clock may be ahead of GitHub's.
const CLOCK_ERROR: Duration = Duration::from_secs(7 * 24 * 3600);

pub async fn place_of(api: &Api, address: &Value) -> Result<Place, Failure> {
    let place = Place::of_address(address).ok_or_else(|| Failure::Unusable(why::github_address_incomplete()))?;
    api.confirm_account().await.map(|()| place)
}

/// The id of the comment that carries this message, if the list at `path` already has one.
async fn find(api: &Api, path: &str, message: &Outbound) -> Result<Option<u64>, Failure> {
    let (marker, since) = (marker(&message.id), iso(message.created_at - CLOCK_ERROR));
    let earlier = api.list::<Posted>(path, &[("since", &since)]).await?.items;
    // Anyone can copy a marker, and a worker's text can hold one, so only the end of a comment of ours counts.
    let is_it = |post: &Posted| {
        login_of(post.user.as_ref()).is_some_and(|login| api.config.is_us(login))
            && post.body.trim_end().ends_with(marker.trim_start())
    };
    Ok(earlier.into_iter().find(is_it).map(|post| post.id))
}

fn body(message: &Outbound, text: &str) -> Value {
    json!({ "body": clip(text, TEXT_LIMIT) + &marker(&message.id) })
}

/// Posts in the conversation. If the request was an inline comment, it replies under that comment.
async fn comment(api: &Api, place: &Place, message: &Outbound, text: &str) -> Result<(), Failure> {
    if let Some(root) = message.address[INLINE].as_u64() {
        if find(api, &place.as_pull("/comments"), message).await?.is_some() {
            return Ok(());
        }
        // A gist is shortened, because the whole text is posted elsewhere on the pull request.
        let is_gist = message.address[IS_GIST] == true;
        let shown = clip(text, if is_gist { GIST_CHARS } else { TEXT_LIMIT });
        match api.create(&place.as_pull(&format!("/comments/{root}/replies")), &body(message, &shown)).await {
            // The inline comment that we reply to has been deleted.
            Err(failure)
                if [StatusCode::NOT_FOUND, StatusCode::UNPROCESSABLE_ENTITY]
                    .iter()
                    .any(|it| failure.has_status(*it)) => {}
            outcome => return outcome.map(drop),
        }
        if is_gist {
            return Ok(());
        }
    }
    let path = place.as_issue("/comments");
    if find(api, &path, message).await?.is_none() {
        api.create(&path, &body(message, text)).await?;
    }
    Ok(())
}

pub async fn reply(api: &Api, message: &Outbound) -> Result<(), Failure> {
    let place = place_of(api, &message.address).await?;
    if message.address[IS_RESULT] != true || message.address[WANTS_REVIEW] != true {
        return comment(api, &place, message, &message.text).await;
    }
    if find(api, &place.as_pull("/reviews"), message).await?.is_none() {
        review::post(
            api,
            &place,
            &clip(&message.text, TEXT_LIMIT),
            &marker(&message.id),
            message.address[REVIEWED_COMMIT].as_str(),
        )
        .await?;
    }
    Ok(())
}

/// Posts or edits the status comment, and returns its id. A comment that somebody has deleted is not posted again.
pub async fn status(api: &Api, message: &Outbound, posted: Option<u64>) -> Result<u64, Failure> {
    let place = place_of(api, &message.address).await?;
    let (path, body) = (place.as_issue("/comments"), body(message, &message.text));
    let id = match posted {
        Some(id) => id,
        None if let Some(id) = find(api, &path, message).await? => id,
        None => return Ok(api.create(&path, &body).await?.json::<Posted>()?.id),
    };
    match api.patch(&format!("repos/{}/issues/comments/{id}", place.repository()), &body).await {
        Err(failure) if !failure.has_status(StatusCode::NOT_FOUND) => Err(failure),
        _ => Ok(id),
    }
}

/// A review, an assignment and a review request take no reaction, so their issue gets it.
pub async fn react(api: &Api, address: &Value) -> Result<(), Failure> {
    let (place, side) = (place_of(api, address).await?, if address[INLINE].is_u64() { "pulls" } else { "issues" });
    let path = match address["comment"].as_u64() {
        Some(id) => format!("repos/{}/{side}/comments/{id}/reactions", place.repository()),
        None => place.as_issue("/reactions"),
    };
    api.create(&path, &json!({ "content": "eyes" })).await.map(drop)
}

/// GitHub's API takes no uploads, so text is folded into one comment, and the rest is named.
pub async fn files(api: &Api, message: &Outbound, files: &[SharedFile]) -> Result<(), Failure> {
    // The names of the files that do not fit need room too.
    let (mut text, mut room) = (message.text.clone(), TEXT_LIMIT - 5_000);
    for SharedFile { name, is_text, content } in files {
        let name = clip(name, 200).replace(['<', '>', '&', '`', '\n'], "_");
        let content = String::from_utf8_lossy(content);
        let longest_run = content.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        let folded = format!(
            "\n\n<details><summary><code>{name}</code></summary>\n\n{fence}\n{}\n{fence}\n</details>",
            content.trim_end()
        );
        match room.checked_sub(folded.chars().count()).filter(|_| *is_text) {
            Some(rest) => (text, room) = (text + &folded, rest),
            None => text += &format!("\n\n`{name}` does not fit into a comment. The operator has it."),
        }
    }
    comment(api, &place_of(api, &message.address).await?, message, &text).await
}

/// The hidden marker by which a comment is found again. An id that could end the HTML comment, or is too long, is
/// replaced by its digest.
fn marker(id: &OutboundId) -> String {
    let id = id.as_str();
    let is_plain = id.len() <= KEY_CHARS && id.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte));
    let key = if is_plain { id.to_owned() } else { hex::encode(Sha256::digest(id)) };
    format!("{MARKER_START}{key}{MARKER_END}")
}

/// Whether a comment is one of our status comments, which a later worker does not need to read.
pub fn is_status(body: &str) -> bool {
    body.rsplit_once(MARKER_START).is_some_and(|(_, key)| key.starts_with(STATUS_PREFIX))
}

pub fn without_marker(body: &str) -> &str {
    let is_key = |rest: &str| rest.strip_suffix(MARKER_END).is_some_and(|key| !key.contains(char::is_whitespace));
    body.rsplit_once(MARKER_START).filter(|(_, rest)| is_key(rest)).map_or(body, |(text, _)| text)
}
