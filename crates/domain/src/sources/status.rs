//! The one message on a Thread that says how its Ticket stands.

use std::collections::BTreeMap;

use concierge_ports::backoff::Backoff;
use concierge_ports::inbound::views::state::State;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::time::Timestamp;
use serde::{Deserialize, Serialize};

use crate::change::reply;
use crate::text;
use crate::ticket::{reports, state};

/// The least time between two edits while the Ticket is open. It grows while edits fail.
const EDIT_INTERVAL: Backoff = Backoff::seconds(20, 320);
const PROGRESS_CHARS: usize = 300;
/// A status that is refused is given up, since the reply says all that matters.
const TRIES: u32 = 5;

/// What a Source's Threads show, until each has shown its Ticket's end.
pub type Board = BTreeMap<TicketId, Shown>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shown {
    /// The kind's id of the message.
    pub posted: Option<String>,
    /// Of its text.
    pub digest: String,
    pub tried_at: Timestamp,
    pub failures: u32,
}

impl Shown {
    /// Unset if it is up to date.
    pub fn due(&self, ticket: &Ticket, now: Timestamp) -> Option<Timestamp> {
        let is_urgent = self.failures == 0 && !ticket.is_open() || now < self.tried_at;
        let due = if is_urgent { now } else { self.tried_at + EDIT_INTERVAL.after(self.failures) };
        (self.digest != text::digest(&words(ticket))).then_some(due)
    }

    /// Returns whether that text is settled.
    pub fn record(&mut self, words: &str, outcome: Result<String, SendFailure>, now: Timestamp) -> bool {
        (self.tried_at, self.failures) = match outcome {
            Ok(_) => (now, 0),
            // An outage or a rate limit passes, however long it takes.
            Err(SendFailure::Later { .. }) => (now, (self.failures + 1).min(TRIES - 1)),
            Err(_) => (now, (self.failures + 1) % TRIES),
        };
        self.posted = outcome.ok().or(self.posted.take());
        if self.failures == 0 {
            self.digest = text::digest(words);
        }
        self.failures == 0
    }
}

/// Why it is held may tell of this machine, so that is left out.
pub fn words(ticket: &Ticket) -> String {
    let [english, chinese] = match state::name(ticket) {
        State::Done | State::ReadyToLand | State::Landing | State::Landed | State::Discarded => ["Done.", "已完成。"],
        State::Failed => ["This has ended without a result.", "已结束，没有结果。"],
        State::Cancelled => ["Cancelled.", "已取消。"],
        State::Held if ticket.has(Hold::Answer) => ["Waiting for an answer.", "等待回复。"],
        State::Held => ["On hold. The operator can see why.", "已挂起，管理员可以查看原因。"],
        State::Queued => ["Queued.", "排队中。"],
        State::Checking | State::Reviewing => ["Checking the work.", "正在检查。"],
        State::Publishing => ["Pushing the work.", "正在推送。"],
        State::Working | State::Preparing => ["Working on it.", "正在处理。"],
    };
    let progress = reports::last(ticket).filter(|last| ticket.life.is_working() && last.state == ReportState::Progress);
    let progress = progress.map(|last| format!(" {}", text::summarize(&last.summary, PROGRESS_CHARS)));
    format!("{}{} ({})", reply::in_their_language(ticket, [english, chinese]), progress.unwrap_or_default(), ticket.id)
}
