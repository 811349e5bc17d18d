//! The stored form of a result's landing: one flat JSON object, whatever its state.

use serde::{Deserialize, Serialize};

use super::{
    Behind, Candidate, Conflicts, Delay, Entry, Holder, Landing, LandingState, QueueCheck, ResultState, Revision,
};
use crate::records::ids::{CommitId, HostId, TicketId};
use crate::records::proof::Proof;
use crate::records::router::RouterId;
use crate::records::time::Timestamp;
use crate::why::Why;

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    state: LandingState,
    since: Timestamp,
    offer: Revision,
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
    landed_from: Option<CommitId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    earlier: Vec<Revision>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    workers: Vec<TicketId>,
    latest_check: Option<QueueCheck>,
    flake: Option<Why>,
    reviser: Option<TicketId>,
    batch_of: Option<TicketId>,
    behind: Option<Behind>,
    brought_by: Option<TicketId>,
    goes_alone: bool,
    checking: Option<QueueCheck>,
    conflicts: Conflicts,
    proof: Option<Proof>,
    revert: Option<TicketId>,
}

impl From<Stored> for Landing {
    fn from(stored: Stored) -> Self {
        let Stored {
            why,
            since,
            offer,
            rounds,
            turns,
            candidate,
            earlier,
            workers,
            latest_check,
            flake,
            proof,
            revert,
            ..
        } = stored;
        let holders =
            [stored.turn_on.map(Holder::Host), stored.batch_of.map(Holder::Batch), stored.resolver.map(Holder::Worker)];
        let state = match stored.state {
            LandingState::Waiting => ResultState::Waiting { why, is_stuck: stored.needs_operator },
            LandingState::Landing => ResultState::Queued(Entry {
                holder: holders.into_iter().flatten().next().unwrap_or_default(),
                behind: stored.behind,
                brought_by: stored.brought_by,
                goes_alone: stored.goes_alone,
                checking: stored.checking,
                conflicts: stored.conflicts,
                is_ordered: stored.is_ordered,
                ordered_through: stored.ordered_through,
                is_moving: stored.is_moving,
                failed: stored.failed,
                red_base: stored.red_base,
                delay: stored.delay,
                why,
                is_stuck: stored.needs_operator,
            }),
            LandingState::Landed => {
                ResultState::Landed { commit: stored.landed_at, from: stored.landed_from, how: why }
            }
            LandingState::Reverted => ResultState::Reverted {
                commit: stored.landed_at,
                from: stored.landed_from,
                why: why.unwrap_or_default(),
            },
            LandingState::Discarded => ResultState::Discarded(why),
            LandingState::BeingRevised => ResultState::BeingRevised(stored.reviser.unwrap_or_default()),
            LandingState::Revised => ResultState::Revised(stored.reviser.unwrap_or_default()),
        };
        Self { state, since, offer, earlier, workers, latest_check, flake, rounds, turns, candidate, proof, revert }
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
            landed_from: landing.landed_from().cloned(),
            reviser: landing.reviser().cloned(),
            batch_of: match entry.holder {
                Holder::Batch(first) => Some(first),
                _ => None,
            },
            behind: entry.behind,
            brought_by: entry.brought_by,
            goes_alone: entry.goes_alone,
            checking: entry.checking,
            conflicts: entry.conflicts,
            is_ordered: entry.is_ordered,
            ordered_through: entry.ordered_through,
            is_moving: entry.is_moving,
            failed: entry.failed,
            red_base: entry.red_base,
            delay: entry.delay,
            since: landing.since,
            offer: landing.offer,
            earlier: landing.earlier,
            workers: landing.workers,
            latest_check: landing.latest_check,
            flake: landing.flake,
            rounds: landing.rounds,
            turns: landing.turns,
            candidate: landing.candidate,
            proof: landing.proof,
            revert: landing.revert,
        }
    }
}
