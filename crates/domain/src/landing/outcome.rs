//! What can come of a turn in the merge queue.

use std::collections::BTreeSet;
use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::landings::Sides;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::landing::Delay;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::steps;
use crate::landing::{queue, record};
use crate::projects::claim_outcome::Failure;

pub enum Outcome {
    Landed {
        commit: Option<CommitId>,
        /// Where the base was before, if the queue has moved it.
        from: Option<CommitId>,
        /// Unset for the queue's own doing.
        how: Option<Why>,
    },
    /// The base has moved, all work is paused, or the results before it in the batch have to be settled first.
    Again,
    /// The base could not be moved to its batch, so it is tried by itself.
    Alone,
    /// It changes the files in which that result has a conflict.
    Behind(TicketId),
    /// Its base is gone, and this is the project's base now.
    NewBase(String),
    /// It stays in the queue, and others go first.
    Delayed(Obstacle),
    Clash(Box<Clash>),
    /// It leaves the queue.
    GivenBack {
        why: Why,
        is_stuck: bool,
    },
    /// It leaves the queue, because the remote's base would get these CI definitions.
    ChangesCi {
        versions: BTreeSet<FileVersion>,
        commit: CommitId,
    },
    Closed,
}

pub struct Obstacle {
    pub why: Why,
    /// How long it may last before the operator is told.
    pub patience: Duration,
    /// Whether an attempt to move the base may have got through.
    pub base_may_have_moved: bool,
}

impl Outcome {
    /// It is on the base already, and the queue has not moved anything.
    pub fn found_landed(commit: Option<CommitId>, how: Option<Why>) -> Self {
        Self::Landed { commit, from: None, how }
    }

    /// A failure of the store says nothing about the result, so it stays an error.
    pub fn of_error(error: &RepositoryError) -> Result<Self, Error> {
        Ok(match error {
            RepositoryError::Store(why) => return Err(Error::Unavailable(why.clone())),
            RepositoryError::Unusable(_) | RepositoryError::Lost(_) => {
                Self::GivenBack { why: why::cannot_land(error.why()), is_stuck: true }
            }
            _ => Self::transient_failure(why::landing_failed(error.why())),
        })
    }

    /// For what only the operator can remove.
    pub fn blocked(why: Why) -> Self {
        Self::Delayed(Obstacle { why, patience: Duration::ZERO, base_may_have_moved: false })
    }

    /// For a failure that is likely to pass.
    pub fn transient_failure(why: Why) -> Self {
        Self::Delayed(Obstacle { why, patience: Duration::from_mins(2), base_may_have_moved: true })
    }

    /// For a merge that the forge has taken on, and may finish at any moment.
    pub fn left_to_forge() -> Self {
        let why = why::pull_request_being_merged();
        Self::Delayed(Obstacle { why, patience: Duration::from_hours(1), base_may_have_moved: true })
    }

    /// For what takes its time when all is well, such as CI.
    pub fn pending(why: Why) -> Self {
        Self::Delayed(Obstacle { why, patience: Duration::from_mins(30), base_may_have_moved: false })
    }
}

/// A result and a base that do not go together.
pub struct Clash {
    pub sides: Sides,
    /// The base's commits that the result lacks.
    pub news: Vec<String>,
    pub trouble: Trouble,
    /// Whether the last worker was to settle this very clash, and has not.
    pub is_workers_fault: bool,
}

pub enum Trouble {
    Conflict(Vec<String>),
    Fails(Box<Failure>),
    /// The check passes, but changes these files.
    Rewrites(Vec<String>),
}

pub fn delay(draft: &mut Draft, ticket: &mut Ticket, obstacle: &Obstacle) {
    let Some(entry) = record::entry(ticket).cloned() else { return };
    let (why, now) = (record::storable(draft, &obstacle.why), draft.now);
    // One error after a long wait for CI has its own time to pass.
    let patience = obstacle.patience;
    let earlier = entry.delay.filter(|delay| delay.patience == patience);
    let (since, tries) = earlier.map_or((now, 0), |delay| (delay.since, delay.tries + 1));
    let is_stuck = now.since(since) >= patience;
    // An error's words may differ each time.
    let is_news = entry.why.as_ref() != Some(&why) && (tries == 0 || !obstacle.base_may_have_moved);
    if is_news {
        draft.log(LogKind::LandingDelayed, &ticket.id, &why);
    }
    if is_stuck && (is_news || !entry.is_stuck) {
        record::tell_of_wait(draft, ticket, &why, "It stays in the merge queue, and goes on by itself when it can.");
        steps::wake_dependents(draft, ticket);
    }
    record::edit_entry(draft, ticket, |entry| {
        entry.delay = Some(Delay { since, patience, tries, until: now + queue::RETRIES.after(tries) });
        (entry.why, entry.is_stuck) = (Some(why), is_stuck);
        entry.is_moving &= obstacle.base_may_have_moved;
    });
}
