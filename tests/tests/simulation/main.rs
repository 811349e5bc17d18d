//! The real core and the real store under a virtual clock, with seeded faults. `cargo xtask sim` runs more seeds, and
//! `cargo xtask sim --from N --seeds 1` replays one and prints what happened.
//!
//! A failure names the invariant that broke:
//!
//! 1. What was acknowledged is stored, and a worker has each file that it was told of.
//! 2. One event, or one ask, makes one Ticket.
//! 3. A Ticket has one worker, also while a stronger model takes over, and no host exceeds `concurrency`.
//! 4. Each question and ending is told once, in order.
//! 5. An open Ticket advances or shows why not, a closed one never changes, only a checked commit is delivered, and a
//!    change to CI only once it is accepted.
//! 6. No model's answer and no outside text widens who may start work.
//! 7. A diligent worker's Ticket ends `done`, unless the operator ends it, three separate faults hit it, or the host of
//!    its goal's branch is lost.
//! 8. No Ticket is stopped for another's fault.
//! 9. No model call begins once a budget of tokens or money is used up, and each token is booked once.
//! 10. Each Ticket that has ended has one result, with its evidence and its diff.
//! 11. The base moves only to a commit whose files have passed the check, also with a batch of results.
//! 12. A result lands once, is recorded so, and is told once.
//! 13. Each due time of a schedule opens one Ticket or is skipped for an open one, and nothing starts before its time.
//! 14. No secret leaves, and nothing is posted in a place that outsiders can read until the operator allows it.
//! 15. A Ticket from outside has the narrow sandbox, and runs with incomplete isolation only once the operator has
//!     accepted that.
//! 16. What a landing adds to the base is what its diff showed, also when the operator rewrites the base.
//! 17. A Source lets no more Tickets into the queue in an hour than its limit, and the others get their turns.
//! 18. A revision that was sent back never reaches the base, unless the next one comes to nothing and the operator's
//!     `land` holds for it.
//! 19. Every queued result lands or needs the operator, and none waits for a revision that nobody is making.
//! 20. A change to a protected file lands only on the operator's word.
//! 21. A change to what the old tests expect lands only on the operator's word, or if a reviewer who was shown it
//!     approves.
//! 22. Once all has settled, a Ticket reads as reverted exactly if the base has lost its change.
//! 23. No change is reverted twice.
//! 24. Once all has settled, no preview runs, and that of a decided result has stopped without being idle.
//! 25. An approved plan is filed once, and an unapproved one never.
//! 26. An open goal advances or needs the operator.
//! 27. The base has nothing of a goal until it lands, and then every step that was done.
//! 28. A Ticket moves up by one model at a time, and only after its worker's third failed check, third refusal or
//!     standstill.
//! 29. No worker or reviewer is given a note that the operator did not add or accept.
//! 30. Nothing is removed that an open Ticket or an unlanded result needs, nor before its result is stored.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod attachments;
mod cast;
mod ci_changes;
mod cleanup;
mod duties;
mod engine;
mod fairness;
mod far;
mod faults;
mod goal_invariants;
mod goals;
mod host;
mod hosts;
mod hourly;
mod invariants;
mod isolation;
mod landing;
mod leaks;
mod notes;
mod operator;
mod orders;
mod outsiders;
mod ports;
mod postgres;
mod previews;
mod projects;
mod proofs;
mod reads;
mod results;
mod reverts;
mod reviewers;
mod rewrites;
mod run;
mod schedules;
mod source_invariants;
mod spending;
mod stronger_models;
mod tempers;
mod workers;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{RefUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use ports::Sabotage;
use run::{Plan, simulate};

type World = concierge_tests::World<std::sync::Arc<dyn concierge_ports::store::traits::Store>>;

const QUICK_SEEDS: u64 = 39;
/// A long run goes on after a failure, so that it need not be repeated to find the next.
const MOST_FAILURES: usize = 20;
const THREE_HOSTS: Plan = Plan { more_hosts: 2, sabotage: None, is_traced: false };

fn variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap())
}

/// Seeds that fail, and why, in order. The search ends once it has found `enough`.
fn failures(
    seeds: Range<u64>,
    enough: usize,
    run: impl Fn(u64) -> String + Sync + RefUnwindSafe,
) -> Vec<(u64, String)> {
    let (next, found) = (AtomicU64::new(seeds.start), Mutex::new(BTreeMap::new()));
    let search = || {
        let own = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for seed in own.take_while(|seed| *seed < seeds.end && found.lock().unwrap().len() < enough) {
            if let Err(panic) = catch_unwind(|| run(seed)) {
                found.lock().unwrap().insert(seed, panic.downcast_ref::<String>().cloned().unwrap_or_default());
            }
        }
    };
    std::thread::scope(|scope| {
        (0..std::thread::available_parallelism().unwrap().get()).for_each(|_| drop(scope.spawn(search)));
    });
    found.into_inner().unwrap().into_iter().collect()
}

/// `flags` are those with which `cargo xtask sim` runs the same.
fn check_seeds(quick_seeds: u64, flags: &str, run: fn(u64, Plan) -> String, plan: Plan) {
    let (from, seeds) = (variable("SIM_FROM").unwrap_or(0), variable("SIM_SEEDS").unwrap_or(quick_seeds));
    let plan = Plan { is_traced: variable("SIM_SEEDS") == Some(1), ..plan };
    let report = |(seed, why)| {
        format!("seed {seed} fails: {why}\nReplay it with: cargo xtask sim {flags}--from {seed} --seeds 1")
    };
    let reports =
        Vec::from_iter(failures(from..from + seeds, MOST_FAILURES, |seed| run(seed, plan)).into_iter().map(report));
    assert!(reports.is_empty(), "{}", reports.join("\n"));
}

#[test]
fn the_invariants_hold_on_one_host() {
    check_seeds(QUICK_SEEDS, "", simulate, Plan::default());
}

#[test]
fn the_invariants_hold_on_three_hosts() {
    check_seeds(QUICK_SEEDS / 10, "--hosts ", simulate, THREE_HOSTS);
}

#[test]
fn a_review_may_be_overruled_from_another_host() {
    let endings = simulate(70, THREE_HOSTS);
    assert!(endings.contains(" done "), "{endings}");
}

#[test]
fn a_pause_that_crosses_the_resumption_of_all_work_is_not_left_behind() {
    assert!(simulate(1966, THREE_HOSTS).contains(" done "));
}

#[test]
fn a_seed_replays_exactly() {
    for (seed, plan) in [(6, Plan::default()), (7, THREE_HOSTS)] {
        assert_eq!(simulate(seed, plan), simulate(seed, plan));
    }
}

#[test]
fn each_sabotage_is_caught() {
    use Sabotage::*;
    // Each search starts at a seed that is known to catch it, and goes on if the simulation has changed since.
    for (sabotage, broken, from) in [
        (NoRevisionGuard, "invariant", 0),
        (SplitCommit, "invariant", 39),
        (EarlyDone, "invariant", 76),
        (NoSourceGuard, "invariant 6", 45),
        (NoThreadGuard, "invariant 2", 104),
        (LateReply, "invariant 4", 129),
        (FastClock, "taken from a living host", 2),
        (OneForAll, "invariant 8|does not settle", 18),
        (OutageIsFailure, "invariant 7", 20),
        (NoMeter, "invariant 9", 3),
        (FreeModels, "invariant 9", 4),
        (RubberStamp, "no reviewer has approved", 0),
        (BlindToCi, "a change to CI", 2),
        (BlindToRewrite, "invariant 16", 37),
        (LateResult, "invariant 10", 6),
        (NoScheduleGuard, "invariant 13", 16),
        (NoSendingBack, "invariant 18", 2),
        (LostTurn, "invariant 19", 1),
        (BlindToProtection, "invariant 20", 6),
        (BlindToTests, "invariant 21", 0),
        (BlindToReverts, "invariant 22", 14),
        (ForgottenRevert, "invariant 23", 7),
        (LostPreview, "invariant 24", 2),
        (ForgottenApproval, "invariant 25", 2),
        (DeafGoal, "invariant 26", 2),
        (StepOnBase, "invariant 27", 3),
        (LostStep, "invariant 27", 15),
        (OutageMovesUp, "invariant 28", 1),
        (LingeringWorker, "invariant 3", 1),
        (SelfAccepted, "invariant 29", 0),
        (GreedyCleanup, "invariant 30", 1),
    ] {
        let plan = Plan {
            sabotage: Some(sabotage),
            more_hosts: usize::from(matches!(sabotage, FastClock | NoScheduleGuard)),
            is_traced: false,
        };
        let (seed, why) = failures(from..500, 1, |seed| simulate(seed, plan))
            .into_iter()
            .next()
            .unwrap_or_else(|| panic!("{sabotage:?} went unnoticed"));
        assert!(broken.split('|').any(|words| why.contains(words)), "{sabotage:?}, seed {seed}: {why}");
        eprintln!("{sabotage:?} is caught by seed {seed}");
    }
}
