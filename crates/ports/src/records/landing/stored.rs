//! The stored form of a result's landing: one flat JSON object, whatever its state.

use serde::{Deserialize, Serialize};

use super::{Candidate, Delay, Entry, Holder, Landing, LandingState, Offer, ResultState};
use crate::records::ids::{CommitId, HostId, TicketId};
use crate::records::router::RouterId;
use crate::records::time::Timestamp;
use crate::why::Why;

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    state: LandingState,
    since: Timestamp,
    offer: Offer,
    is_ordered: bool,
    ordered_through: Option<RouterId>,
    rounds: u32,
    resolver: Option<TicketId>,
    turns: u32,
    turn_on: Option<HostId>,
    candidate: Option<Candidate>,
    is_moving: bool,
    failed: Option<CommitId>,
    red_base: Option<(String, Timestamp)>,
    delay: Option<Delay>,
    why: Option<Why>,
    needs_operator: bool,
    landed_at: Option<CommitId>,
}

impl From<Stored> for Landing {
    fn from(stored: Stored) -> Self {
        let Stored { why, since, offer, rounds, turns, candidate, .. } = stored;
        let state = match stored.state {
            LandingState::Waiting => ResultState::Waiting { why, is_stuck: stored.needs_operator },
            LandingState::Landing => ResultState::Queued(Entry {
                holder: stored.turn_on.map(Holder::Host).or(stored.resolver.map(Holder::Worker)).unwrap_or_default(),
                is_ordered: stored.is_ordered,
                ordered_through: stored.ordered_through,
                is_moving: stored.is_moving,
                failed: stored.failed,
                red_base: stored.red_base,
                delay: stored.delay,
                why,
                is_stuck: stored.needs_operator,
            }),
            LandingState::Landed => ResultState::Landed { commit: stored.landed_at, how: why },
            LandingState::Discarded => ResultState::Discarded(why),
        };
        Self { state, since, offer, rounds, turns, candidate }
    }
}

impl From<Landing> for Stored {
    fn from(landing: Landing) -> Self {
        let entry = landing.entry().cloned().unwrap_or_default();
        Self {
            state: landing.code(),
            resolver: landing.resolver().cloned(),
            turn_on: landing.turn_on().cloned(),
            why: landing.why().cloned(),
            needs_operator: landing.is_stuck(),
            landed_at: landing.landed_at().cloned(),
            is_ordered: entry.is_ordered,
            ordered_through: entry.ordered_through,
            is_moving: entry.is_moving,
            failed: entry.failed,
            red_base: entry.red_base,
            delay: entry.delay,
            since: landing.since,
            offer: landing.offer,
            rounds: landing.rounds,
            turns: landing.turns,
            candidate: landing.candidate,
        }
    }
}
