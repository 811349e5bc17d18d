//! From a conversation to the Events that are new in it.

use std::sync::Arc;

use concierge_ports::records::address::{INLINE, PULL_REQUEST, REPOSITORY, WANTS_REVIEW};
use concierge_ports::records::source::Source;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{EDITED, Event, OWN_MESSAGE, Remark};
use serde_json::{Value, json};

use super::Conversation;
use super::items::{Item, is_us};
use crate::config::Config;
use crate::wire::{login_of, whole_second};

const NOT_ADDRESSED: &str = "not_addressed";
/// The most background for one Event. Each has its own copy, so without a limit the cost would be quadratic in the
/// comments.
const BACKGROUND_BYTES: usize = 100_000;
const BACKGROUND_COMMENTS: usize = 200;

/// What the Events of one Thread have in common.
pub struct Frame<'a> {
    pub source: &'a Source,
    pub thread: String,
    pub repository: &'a str,
    pub number: Option<u64>,
    pub kind: &'a str,
    /// An object with what a notification adds to `meta`, if there was one.
    pub announcement: Value,
}

impl Frame<'_> {
    /// An Event with only the Thread's common fields. Unset if `at` is before the Source's start.
    pub fn event(&self, id: String, at: Timestamp) -> Option<Event> {
        let Self { source, repository, number, kind, .. } = self;
        // GitHub's times have no fractions, so the second in which the Source started counts as after its start.
        (at >= whole_second(source.since)).then(|| {
            let mut meta = json!({ "instance": source.id, "repository": repository, "number": number, "type": kind });
            self.announcement.as_object().into_iter().flatten().for_each(|(key, value)| meta[key] = value.clone());
            let address = json!({ REPOSITORY: repository, "number": number, "kind": kind, "instance": source.id });
            Event { id, thread: self.thread.clone(), at: Some(at.max(source.since)), meta, address, ..Event::default() }
        })
    }
}

impl Conversation {
    /// One Event for each item that appeared or changed at `from` or later, oldest first.
    pub fn events(&self, config: &Config, frame: &Frame, from: Timestamp) -> Vec<Event> {
        let items = self.items(config);
        let recent = items.iter().enumerate().filter(|(_, item)| item.edited_at.unwrap_or(item.at) >= from);
        let events = recent.filter_map(|(index, item)| {
            let mut event = frame.event(item.id.clone(), item.at)?;
            let more = [
                ("comment", json!(item.comment)),
                (INLINE, json!(item.inline)),
                (WANTS_REVIEW, json!(item.wants_review.then_some(true))),
                (PULL_REQUEST, json!(self.their_pull_request(item.wants_review))),
            ];
            more.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| event.address[key] = value);
            if item.is_handover {
                event.meta["title"] = self.issue.title.as_str().into();
            }
            let refusal = refusal(config, item);
            Some(Event {
                actor: login_of(item.user).map(str::to_owned),
                human: item.user.is_none_or(|user| user.kind.as_deref() != Some("Bot")),
                addressed: item.addressed,
                text: item.text.clone(),
                nature: item.nature.clone(),
                url: Some(item.url.to_owned()),
                refusal,
                background: if refusal.is_none() { background(&items[..index], self.diff()) } else { Arc::default() },
                ..event
            })
        });
        events.collect()
    }
}

fn refusal(config: &Config, item: &Item) -> Option<&'static str> {
    if is_us(config, item.user) {
        Some(OWN_MESSAGE)
    } else if item.edited_at.is_some() {
        // Anyone with write access can edit a comment, and it still bears its author's name.
        Some(EDITED)
    } else {
        (item.is_handover && item.addressed.is_none()).then_some(NOT_ADDRESSED)
    }
}

/// The opening text, the nearest of the comments, and then the diff.
fn background(earlier: &[Item], diff: Vec<Remark>) -> Arc<[Remark]> {
    let Some((opening, rest)) = earlier.split_first() else { return diff.into() };
    let mut bytes = 0;
    let nearest: Vec<_> = (rest.iter().rev().filter(|item| !item.is_handover).take(BACKGROUND_COMMENTS))
        .take_while(|item| {
            let has_room = bytes < BACKGROUND_BYTES;
            bytes += item.text.len();
            has_room
        })
        .collect();
    let remark =
        |item: &Item| Remark { author: login_of(item.user).map(str::to_owned), text: item.text.clone(), at: item.at };
    [opening].into_iter().chain(nearest.into_iter().rev()).map(remark).chain(diff).collect()
}
