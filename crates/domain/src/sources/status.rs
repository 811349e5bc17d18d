//! The one message on a Thread that says how its Ticket stands.

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::backoff::Backoff;
use concierge_ports::inbound::views::state::State;
use concierge_ports::records::channel::{ReplyTo, SendFailure};
use concierge_ports::records::ids::{HostId, TicketId};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::{self, Why};
use serde::{Deserialize, Serialize};

use crate::change::reply;
use crate::text;
use crate::ticket::{plan_view, reports, state};

/// The least time between two edits while the Ticket is open. It grows while edits fail.
const EDIT_INTERVAL: Backoff = Backoff::seconds(20, 320);
const PROGRESS_CHARS: usize = 300;
/// After this many refusals a status is given up, since the reply says all that matters.
const TRIES: u32 = 5;

/// A Source's status messages. An entry stays until it has shown its Ticket's end, and no edit can come after that.
pub type StatusMessages = BTreeMap<TicketId, StatusMessage>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StatusMessage {
    /// The kind's id of the message.
    pub posted: Option<String>,
    /// The digest of the text that the message shows. It is empty from the start of an edit until one has succeeded.
    pub digest: String,
    pub tried_at: Timestamp,
    pub failures: u32,
    /// How many of the Ticket's further messages have got their reaction.
    pub acknowledged: usize,
    /// The hosts that have begun an edit and not recorded its end. A frozen host's edit can arrive after later ones, so
    /// the message is written once more when that host is no longer away.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub editors: BTreeSet<HostId>,
}

impl StatusMessage {
    /// When the message is next edited. Unset if it is up to date.
    pub fn due(&self, ticket: &Ticket, away: &BTreeSet<HostId>, now: Timestamp) -> Option<Timestamp> {
        let is_urgent = self.failures == 0 && !ticket.is_open() || now < self.tried_at;
        let due = if is_urgent { now } else { self.tried_at + EDIT_INTERVAL.after(self.failures) };
        let is_outdated = self.digest != text::digest(&words(ticket)) || !self.editors.is_subset(away);
        (is_outdated || self.acknowledged < further_messages(ticket)).then_some(due)
    }

    /// Records an attempt to post those words. Returns whether they need no further attempt.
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

/// How many messages besides the request get a reaction.
pub fn further_messages(ticket: &Ticket) -> usize {
    ticket.state.reply_to.as_ref().map_or(0, |to| reply::further_messages(to).len())
}

/// The text of the Ticket's status. The reason for a hold is left out, since it may reveal details of this machine.
pub fn words(ticket: &Ticket) -> String {
    let status = match state::name(ticket) {
        State::Done
        | State::BeingRevised
        | State::Revised
        | State::ReadyToLand
        | State::Landing
        | State::Landed
        | State::Reverted
        | State::Discarded => why::thread_status_done(),
        State::Failed => why::thread_status_failed(),
        State::Cancelled => why::thread_status_cancelled(),
        State::Held if ticket.has(Hold::Answer) => why::thread_status_asking(),
        State::Held => why::thread_status_held(),
        State::Queued => why::thread_status_queued(),
        State::Checking | State::Reviewing => why::thread_status_checking(),
        State::Publishing => why::thread_status_pushing(),
        State::Working | State::Planning | State::Preparing => why::thread_status_working(),
        State::PlanReady => why::thread_status_plan(),
        State::InSteps => plan_view::progress(ticket, &Why::english)
            .map_or_else(why::thread_status_working, |goal| why::goal_progress(goal.done, goal.total)),
    };
    let progress = reports::last(ticket).filter(|last| ticket.life.is_working() && last.state == ReportState::Progress);
    let progress = progress.map(|last| format!(" {}", text::summarize(&last.summary, PROGRESS_CHARS)));
    let locale = ticket.state.reply_to.as_ref().map(ReplyTo::locale).unwrap_or_default();
    format!("{}{} ({})", status.words(locale), progress.unwrap_or_default(), ticket.id)
}
