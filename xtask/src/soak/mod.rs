//! `cargo xtask soak`: every kind of work at once, under random kills, in the real Harness.

mod canaries;
mod jobs;
mod operator;
mod script;
mod verdict;
mod world;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use concierge_testkit::package::Packed;
use concierge_testkit::{eventually_within, until};
use serde_json::Value;
use world::World;

/// The shim waits twice as long for each engine that dies young, so the whole Harness goes at least this often.
const ENGINE_KILLS_IN_A_ROW: u32 = 4;
const LONGEST_LIFE_MS: u64 = 2_500;
/// Requests pause while this many are open, so that kills meet work in every stage and not only a queue.
const BACKLOG: usize = 8;
const LONGEST_WAIT_FOR_PROGRESS: Duration = Duration::from_secs(15);
const SETTLING: Duration = Duration::from_mins(10);

pub async fn soak(packed: Packed, kills: u32, seed: u64) -> Result<()> {
    let (mut world, mut random, start) = (World::start(packed).await?, fastrand::Rng::with_seed(seed), Instant::now());
    let (mut jobs, mut in_a_row, mut whole) = (Vec::new(), 0, 0);
    let mut seen = BTreeSet::new();
    for kill in 1..=kills {
        world.engine_is_up().await?;
        if jobs.len() < jobs::KINDS.len() || world.unsettled().await?.len() < BACKLOG {
            jobs::add(&world, &mut jobs, &mut random).await?;
        }
        // On a slow machine no work would get past its first stage in lives of a fixed length.
        if random.bool() {
            wait_for_progress(&world, &mut seen).await?;
        }
        // The operator's orders come before a kill, or right after it while no engine runs.
        let acts_first = random.bool();
        if acts_first {
            operator::act(&world, &mut jobs).await?;
        }
        tokio::time::sleep(Duration::from_millis(random.u64(..LONGEST_LIFE_MS))).await;
        let is_whole = in_a_row == ENGINE_KILLS_IN_A_ROW || random.u8(..10) == 0;
        if is_whole {
            (in_a_row, whole) = (0, whole + 1);
            world.harness.kill().await?;
        } else {
            in_a_row += 1;
            world.harness.kill_engine().await?;
        }
        if !acts_first {
            operator::act(&world, &mut jobs).await?;
        }
        if is_whole {
            world.harness.start().await?;
        }
        if kill % 10 == 0 {
            println!("{kill} kills and {} jobs after {} s", jobs.len(), start.elapsed().as_secs());
        }
    }
    settle(&world, &mut jobs).await?;
    // The last replies and notices may still be on their way.
    until("the guarantees", async || Ok(verdict::check(&world, &jobs).await.is_ok())).await.ok();
    let summary = verdict::check(&world, &jobs).await?;
    println!("{kills} kills, {whole} of them of the whole Harness.\n{summary}");
    println!("Nothing was lost, done twice or left hanging.");
    world.harness.stop().await
}

/// Waits until some Ticket reaches a state in which it has not been seen. Work that hangs is left to [`settle`].
async fn wait_for_progress(world: &World, seen: &mut BTreeSet<String>) -> Result<()> {
    let states = async || {
        let tickets = world.tickets().await?;
        anyhow::Ok(Vec::from_iter(tickets.iter().map(|ticket| format!("{} {}", ticket["id"], ticket["state"]))))
    };
    seen.extend(states().await?);
    let start = Instant::now();
    until("progress", async || {
        Ok(start.elapsed() > LONGEST_WAIT_FOR_PROGRESS || states().await?.iter().any(|state| !seen.contains(state)))
    })
    .await
}

async fn settle(world: &World, jobs: &mut [jobs::Job]) -> Result<()> {
    world.engine_is_up().await?;
    world.harness.cli().run(&["schedule", "disable", world::SCHEDULE]).await?;
    let mut left = Vec::new();
    let settled = eventually_within(SETTLING, "all work to end", async || {
        operator::act(world, jobs).await?;
        left = world.unsettled().await?.iter().map(Value::to_string).collect();
        left.extend(jobs.iter().filter(|job| !job.orders.is_empty()).map(|job| format!("{job:?}")));
        Ok(left.is_empty().then_some(()))
    })
    .await;
    settled.with_context(|| format!("left hanging:\n{}", left.join("\n")))
}
