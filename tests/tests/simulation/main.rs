//! The real core and the real store under a virtual clock, with seeded faults. `cargo xtask sim` runs more seeds, and
//! `cargo xtask sim --from N --seeds 1` replays one and prints what happened.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod engine;
mod far;
mod invariants;
mod operator;
mod outsiders;
mod ports;
mod projects;
mod run;
mod source_invariants;
mod workers;

use std::ops::Range;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicU64, Ordering};

use ports::Sabotage;

const QUICK_SEEDS: u64 = 60;

fn variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap())
}

/// A seed that fails, and why.
fn a_failure(seeds: Range<u64>, sabotage: Option<Sabotage>) -> Option<(u64, String)> {
    let (next, is_replay) = (AtomicU64::new(seeds.start), seeds.end - seeds.start == 1);
    let search = || {
        let mut own =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|seed| *seed < seeds.end);
        own.find_map(|seed| {
            let panic = catch_unwind(|| run::simulate(seed, sabotage, is_replay)).err()?;
            next.store(seeds.end, Ordering::Relaxed);
            Some((seed, panic.downcast_ref::<String>().cloned().unwrap_or_default()))
        })
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..std::thread::available_parallelism().unwrap().get()).map(|_| scope.spawn(search)).collect();
        threads.into_iter().filter_map(|thread| thread.join().unwrap()).min()
    })
}

#[test]
fn the_invariants_hold_and_all_work_settles() {
    let from = variable("SIM_FROM").unwrap_or(0);
    if let Some((seed, why)) = a_failure(from..from + variable("SIM_SEEDS").unwrap_or(QUICK_SEEDS), None) {
        panic!("seed {seed} fails: {why}\nReplay it with: cargo xtask sim --from {seed} --seeds 1");
    }
}

#[test]
fn a_seed_replays_exactly() {
    for seed in [6, 7] {
        assert_eq!(run::simulate(seed, None, false), run::simulate(seed, None, false));
    }
}

#[test]
fn each_sabotage_is_caught() {
    use Sabotage::*;
    for (sabotage, broken) in [
        (NoRevisionGuard, "invariant"),
        (SplitCommit, "invariant"),
        (EarlyDone, "invariant"),
        (NoSourceGuard, "invariant 6"),
        (NoThreadGuard, "invariant 2"),
        (LateReply, "invariant 4"),
    ] {
        let (seed, why) = a_failure(0..500, Some(sabotage)).unwrap_or_else(|| panic!("{sabotage:?} went unnoticed"));
        assert!(why.contains(broken), "{sabotage:?}, seed {seed}: {why}");
        eprintln!("{sabotage:?} is caught by seed {seed}");
    }
}
