//! The guarantees, as somebody outside sees them. Each part returns what it has counted.

mod history;
mod isolation;
mod news;
mod tickets;

use anyhow::{Result, ensure};

use super::jobs::Job;
use super::world::World;

pub async fn check(world: &World, jobs: &[Job]) -> Result<String> {
    let all = world.tickets().await?;
    let (outcomes, done) = tickets::check(&all, jobs)?;
    let parts = [
        Ok(done),
        news::check(world, &all, &outcomes).await,
        history::check(world, &outcomes),
        isolation::check(world, &all, &outcomes),
        nothing_waits(world).await,
    ];
    // A run is long, so one fault does not hide what the other parts have found.
    let holds = parts.iter().all(Result::is_ok);
    let summary = parts.map(|part| part.unwrap_or_else(|fault| format!("FAULT: {fault:#}"))).join("\n");
    ensure!(holds, "{summary}");
    Ok(summary)
}

async fn nothing_waits(world: &World) -> Result<String> {
    let status = world.harness.cli().run(&["status"]).await?;
    for list in ["alerts", "attention", "mergeQueues"] {
        ensure!(status[list].as_array().is_some_and(Vec::is_empty), "`status` still has {list}: {}", status[list]);
    }
    Ok("No alert stands, nothing needs the operator, and the merge queues are empty.".into())
}
