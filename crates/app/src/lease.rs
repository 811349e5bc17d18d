//! The duties run for as long as this host has its lease.

use std::sync::Arc;
use std::time::Duration;

use concierge_domain::{Concierge, Duty};
use concierge_dsh::Bridge;
use concierge_ports::Error;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use crate::database::Database;
use crate::runner;

const AFTER_FAILURE: Duration = Duration::from_millis(250);

/// The core must have its lease, and have recovered. Returns only if a duty has panicked.
pub async fn work(core: Arc<Concierge>, bridge: Bridge, database: Database) {
    loop {
        let mut duties = JoinSet::new();
        for duty in Duty::ALL {
            duties.spawn(runner::run(core.clone(), duty, database.changes(), bridge.session_changes()));
        }
        tokio::select! {
            () = keep(&core) => duties.shutdown().await,
            _ = duties.join_next() => return,
        }
        tracing::warn!("the lease is lost, so the workers are stopped");
        bridge.stop_workers().await;
        // Whatever no other host has taken meanwhile goes on, as after a restart.
        patiently(|| async {
            core.keep_lease().await?;
            core.recover().await
        })
        .await;
        tracing::warn!("the lease is back");
    }
}

/// Returns once another host may take our Tickets, or has taken our id.
async fn keep(core: &Concierge) {
    let mut safe_until = None;
    loop {
        let renewal = patiently(|| async {
            // The lease begins no earlier than this.
            let asked_at = Instant::now();
            match core.keep_lease().await {
                Err(Error::Invalid(_)) => Ok(None),
                tenure => Ok(Some((asked_at, tenure?))),
            }
        });
        let renewed = tokio::select! {
            biased;
            () = sleep_until(safe_until.unwrap_or_else(Instant::now)), if safe_until.is_some() => None,
            renewed = renewal => renewed,
        };
        let Some((asked_at, tenure)) = renewed else { return };
        safe_until = tenure.safe_for.map(|time| asked_at + time);
        sleep(tenure.next_in).await;
    }
}

async fn patiently<T, F: Future<Output = Result<T, Error>>>(attempt: impl Fn() -> F) -> T {
    let mut told = false;
    loop {
        match attempt().await {
            Ok(value) => return value,
            Err(error) if !std::mem::replace(&mut told, true) => {
                tracing::error!(%error, "the lease could not be renewed");
            }
            Err(_) => {}
        }
        sleep(AFTER_FAILURE).await;
    }
}
