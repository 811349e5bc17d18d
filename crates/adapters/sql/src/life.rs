//! How a Ticket's life is stored: whole, under the key `life` of its state, with copies in the columns that queries use.
//!
//! Up to SQLite format 12 and PostgreSQL format 7 it was spread over those columns and several keys of the state. Such a
//! row is converted when it is read, and gets the new form with its next write.

use std::collections::BTreeSet;

use concierge_ports::records::checkout::{Claim, RedBase, Stage};
use concierge_ports::records::incident::{Service, Wait};
use concierge_ports::records::life::{Blocker, Ending, FinalStep, Life, Step};
use concierge_ports::records::review::Submission;
use concierge_ports::records::ticket::{Hold, Status, Ticket, TicketState};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::error::StoreResult;
use concierge_ports::why::Why;
use serde::{Deserialize, Serialize};

use crate::row::damaged;

/// What goes into the column `state`.
#[derive(Serialize)]
pub struct Document<'a> {
    life: &'a Life,
    #[serde(flatten)]
    state: &'a TicketState,
}

impl<'a> From<&'a Ticket> for Document<'a> {
    fn from(ticket: &'a Ticket) -> Self {
        Self { life: &ticket.life, state: &ticket.state }
    }
}

/// The columns that repeat a part of the life.
pub struct LifeColumns {
    pub status: Status,
    pub holds: BTreeSet<Hold>,
    pub wake_at: Option<Timestamp>,
    /// The time of the last update, if the row has no end.
    pub ended_at: Timestamp,
    pub failure: Option<String>,
}

pub fn read(document: &str, columns: LifeColumns) -> StoreResult<(Life, TicketState)> {
    let mut state: TicketState = serde_json::from_str(document).map_err(damaged)?;
    if let Some(life) = state.unknown.shift_remove("life") {
        return Ok((serde_json::from_value(life).map_err(damaged)?, state));
    }
    state.unknown.shift_remove("wait");
    let why = columns.failure.clone().map(Why::Quote);
    let ending = match columns.status {
        Status::Done => Ending::Done,
        Status::Failed => Ending::Failed(why.unwrap_or_default()),
        Status::Cancelled => Ending::Cancelled(why),
        Status::Queued | Status::Running => {
            let former: FormerState = serde_json::from_str(document).map_err(damaged)?;
            return Ok((former.into_life(&state, &columns), state));
        }
    };
    Ok((Life::Closed { at: columns.ended_at, ending }, state))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FormerState {
    checkout: Option<FormerCheckout>,
    review: FormerReview,
    wait: Option<Wait>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FormerCheckout {
    claim: Option<FormerClaim>,
    checks: FormerChecks,
    refusal: Option<Why>,
}

#[derive(Deserialize)]
struct FormerClaim {
    #[serde(flatten)]
    claim: Claim,
    stage: Stage,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FormerChecks {
    red_base: Option<Box<RedBase>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FormerReview {
    submission: Option<Submission>,
}

impl FormerState {
    fn into_life(self, state: &TicketState, columns: &LifeColumns) -> Life {
        let has = |hold| columns.holds.contains(&hold);
        let blockers = columns.holds.iter().filter_map(|hold| self.blocker(*hold, columns)).collect();
        let FormerCheckout { claim, checks, refusal } = self.checkout.unwrap_or_default();
        let stage = claim.as_ref().map(|former| former.stage);
        let claim = claim.map(|former| former.claim);
        let step = match (self.review.submission, claim, &state.checkout) {
            (Some(submission), claim, _) => {
                let submission = Box::new(Submission { claim, ..submission });
                if has(Hold::Review) {
                    return Life::Finishing(FinalStep::ReviewDecision(submission), blockers);
                }
                Step::Review(submission)
            }
            (None, _, Some(checkout)) if checkout.base.is_none() => Step::Clone,
            (None, _, Some(checkout)) if !checkout.is_set_up => Step::Setup,
            (None, None, _) => Step::Work,
            (None, Some(claim), _) if stage == Some(Stage::Check) && !has(Hold::Check) && !has(Hold::RedBase) => {
                Step::Check(claim)
            }
            (None, Some(claim), _) => {
                let step = match (stage, checks.red_base) {
                    (Some(Stage::PullRequest), _) => FinalStep::OpenPullRequest(claim, refusal),
                    (Some(Stage::Push), _) if has(Hold::CiChange) => FinalStep::CiDecision(claim),
                    (Some(Stage::Push), _) => FinalStep::Push(claim, refusal),
                    (_, Some(red_base)) if has(Hold::RedBase) => FinalStep::RedBase(claim, red_base),
                    (_, red_base) => FinalStep::Check(claim, red_base),
                };
                return Life::Finishing(step, blockers);
            }
        };
        if columns.status == Status::Running { Life::Running(step) } else { Life::Queued(step, blockers) }
    }

    fn blocker(&self, hold: Hold, columns: &LifeColumns) -> Option<Blocker> {
        Some(match hold {
            // One column served both timers, and the time to start came first.
            Hold::Answer => Blocker::Answer(columns.wake_at.filter(|_| !columns.holds.contains(&Hold::NotBefore))),
            Hold::NotBefore => Blocker::NotBefore(columns.wake_at.unwrap_or_default()),
            // Version 1.0.0 did not store what a Ticket waits for. A wait for a nameless service ends at once.
            Hold::Provider | Hold::Project => Blocker::Service(Box::new(self.wait.clone().unwrap_or_else(|| {
                let service = if hold == Hold::Provider { Service::Model } else { Service::Remote };
                Wait { service: service(String::new()), why: Why::default(), setback: None, rest: None }
            }))),
            Hold::Dependency => Blocker::Dependency,
            Hold::Budget => Blocker::Budget,
            Hold::Paused => Blocker::Paused,
            Hold::Stale => Blocker::Stale,
            Hold::Isolation => Blocker::Isolation,
            Hold::HourlyLimit => Blocker::HourlyLimit,
            Hold::Disk => Blocker::Disk,
            Hold::Publish | Hold::Check | Hold::RedBase | Hold::Review | Hold::CiChange | Hold::Plan | Hold::Steps => {
                return None;
            }
        })
    }
}
