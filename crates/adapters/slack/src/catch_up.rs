//! Reading what was written while we were not connected. Slack does not keep events for long.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use concierge_ports::outbound::source_kind::{Followed, Round};
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::time::Timestamp;
use concierge_ports::why;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::api;
use crate::message::{Message, Ts};
use crate::workspace::Workspace;

/// The time between two passes. While we are connected, a pass only finds the rare event that Slack never sent.
const WAIT: Duration = Duration::from_mins(15);
pub const AFTER_FAILURE: Duration = Duration::from_mins(1);

/// How far a pass has come. A workspace with many conversations reaches the rate limit, so one pass may take several
/// rounds.
#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    marks: BTreeMap<String, Mark>,
    /// The channel at which the rate limit stopped the pass.
    stopped_at: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Mark {
    /// The latest message that has been read, by Slack's clock.
    read_to: Ts,
    /// Set while the channel's threads are being read: the next value of `read_to`, and the last thread that is done.
    under_way: Option<(Ts, Ts)>,
}

#[derive(Deserialize)]
struct Channel {
    id: String,
}

impl Workspace<'_> {
    pub async fn catch_up(&self, followed: &[Followed]) -> Result<Round, SendFailure> {
        let kinds = [("types", "public_channel,private_channel,im,mpim"), ("exclude_archived", "true")];
        let channels: Vec<Channel> = self.api().list(("users.conversations", "channels"), &kinds, |_| false).await?;
        let mut old = Checkpoint::deserialize(&self.source.polling.checkpoint).unwrap_or_default();
        let start = Mark { read_to: Ts::of(Timestamp(self.source.since.0 - 1)), under_way: None };
        let marks =
            channels.into_iter().map(|Channel { id }| (id.clone(), old.marks.remove(&id).unwrap_or(start.clone())));
        let (mut new, mut round) =
            (Checkpoint { marks: marks.collect(), stopped_at: None }, Round { wait: WAIT, ..Round::default() });
        for (channel, mark) in new.marks.range_mut(old.stopped_at.unwrap_or_default()..) {
            let mut found = Vec::new();
            let (from, outcome) = (mark.read_to.clone(), self.read_channel(channel, mark, followed, &mut found).await);
            let fresh: BTreeMap<_, _> = found.iter().filter(|it| it.ts > from).map(|it| (&it.ts, it)).collect();
            round.notifications += usize::from(!fresh.is_empty());
            for message in fresh.into_values() {
                round.events.extend(self.event(channel, message).await);
            }
            match outcome {
                Ok(()) | Err(SendFailure::Gone(_)) => {}
                Err(SendFailure::Later { retry_after: Some(wait), .. }) => {
                    (round.wait, new.stopped_at) = (wait, Some(channel.clone()));
                    break;
                }
                Err(failure) => {
                    (round.problem, round.wait) = (Some(why::labelled(channel, failure.why())), AFTER_FAILURE)
                }
            }
        }
        Ok(Round { checkpoint: json!(new), ..round })
    }

    /// Reads a channel's new messages. The history has no replies, but gives the time of each thread's latest one. That
    /// covers the threads on the pages that are read, and followed threads are read whatever their age.
    async fn read_channel(
        &self,
        channel: &str,
        mark: &mut Mark,
        followed: &[Followed],
        found: &mut Vec<Message>,
    ) -> Result<(), SendFailure> {
        let from = &mark.read_to;
        *found = self
            .api()
            .list(("conversations.history", "messages"), &[("channel", channel)], |it: &Message| it.ts <= *from)
            .await?;
        let of_channel =
            followed.iter().filter_map(|it| Some(Ts(it.thread.strip_prefix(channel)?.strip_prefix(':')?.into())));
        let mut roots: BTreeSet<_> = of_channel.filter(|root| found.iter().all(|it| it.ts != *root)).collect();
        roots.extend(found.iter().filter(|it| it.latest_reply.as_ref() > Some(from)).map(|it| it.ts.clone()));
        // Replies that came after the history was read must not move the mark, since a new message may precede them.
        let latest = found.iter().flat_map(|it| it.latest_reply.iter().chain([&it.ts])).fold(from, Ord::max);
        let (read_to, done) = mark.under_way.get_or_insert_with(|| (latest.clone(), Ts::default()));
        roots.retain(|root| *root > *done);
        for root in roots {
            match self.thread(channel, &root, from).await {
                Err(failure) if api::is(&failure, "thread_not_found") => {}
                replies => found.extend(replies?),
            }
            *done = root;
        }
        *mark = Mark { read_to: read_to.clone(), under_way: None };
        Ok(())
    }
}
