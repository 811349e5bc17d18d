//! Waiting on conditions.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tokio::sync::watch;

/// Long enough for a Harness to boot on a busy two-core machine. Only a failing test waits it out.
const PATIENCE: Duration = Duration::from_secs(90);
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// Polls until `probe` finds something. `what` completes "waiting for …" in the error.
pub async fn eventually<T>(what: &str, probe: impl AsyncFnMut() -> Result<Option<T>>) -> Result<T> {
    eventually_within(PATIENCE, what, probe).await
}

/// [`eventually`], with a time limit of the caller's own.
pub async fn eventually_within<T>(
    limit: Duration,
    what: &str,
    mut probe: impl AsyncFnMut() -> Result<Option<T>>,
) -> Result<T> {
    let start = Instant::now();
    loop {
        let asked_at = Instant::now();
        if let Some(found) = probe().await.with_context(|| format!("while waiting for {what}"))? {
            return Ok(found);
        }
        ensure!(start.elapsed() < limit, "gave up after {limit:?} of waiting for {what}");
        // A costly probe is made less often, or it would take the processor from the work that it waits for.
        tokio::time::sleep((asked_at.elapsed() * 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)).await;
    }
}

/// Polls until `condition` holds.
pub async fn until(what: &str, mut condition: impl AsyncFnMut() -> Result<bool>) -> Result<()> {
    eventually(what, async || Ok(condition().await?.then_some(()))).await
}

/// Holds a script at one point until the test lets it go on. It starts closed, and clones share their state.
#[derive(Clone, Default)]
pub struct Gate(watch::Sender<bool>);

impl Gate {
    pub fn open(&self) {
        self.0.send_replace(true);
    }

    pub async fn pass(&self) {
        // The only error is a dropped sender, and `self` is one.
        let _ = self.0.subscribe().wait_for(|open| *open).await;
    }
}
