//! What can come of a turn in the merge queue.

use std::collections::BTreeSet;
use std::time::Duration;

use concierge_ports::outbound::landings::Sides;
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::landing::Delay;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::Why;

use crate::change::draft::Draft;
use crate::change::steps;
use crate::landing::{queue, record};
use crate::projects::claim_outcome::Failure;

pub enum Outcome {
    Landed {
        commit: Option<CommitId>,
        /// Unset for the queue's own doing.
        how: Option<Why>,
    },
    /// The base has moved, or all work is paused.
    Again,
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
    /// For what only the operator can remove.
    pub fn blocked(why: Why) -> Self {
        Self::Delayed(Obstacle { why, patience: Duration::ZERO, base_may_have_moved: false })
    }

    /// For a failure that is likely to pass.
    pub fn transient_failure(why: Why) -> Self {
        Self::Delayed(Obstacle { why, patience: Duration::from_mins(2), base_may_have_moved: true })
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
