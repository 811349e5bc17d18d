//! The duties run for as long as this host has its lease.

use std::sync::Arc;
use std::time::Duration;

use concierge_domain::{Concierge, Duty};
use concierge_dsh::Bridge;
use concierge_ports::inbound::refusal::Error;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use crate::database::Database;
use crate::{listening, runner};

const AFTER_FAILURE: Duration = Duration::from_millis(250);

/// The core must have its lease, and have recovered. Returns only if a duty has panicked.
pub async fn work(core: Arc<Concierge>, bridge: Bridge, database: Database, mut safe_until: Option<Instant>) {
    loop {
        let mut duties = JoinSet::new();
        duties.spawn(listening::run(core.clone(), database.changes()));
        for duty in Duty::ALL {
            duties.spawn(runner::run(core.clone(), duty, database.changes(), bridge.session_changes()));
        }
        tokio::select! {
            () = keep(&core, &bridge, safe_until) => duties.shutdown().await,
            _ = duties.join_next() => return,
        }
        tracing::warn!("the lease is lost, so the workers are stopped");
        bridge.stop_workers().await;
        // The work that no other host has taken meanwhile is recovered, as after a restart.
        safe_until = with_retries(|| async {
            let (_, safe_until) = renew(&core, &bridge).await?;
            core.recover().await.map(|()| safe_until)
        })
        .await;
        tracing::warn!("the lease is back");
    }
}

/// Returns when to renew again, and until when no other host may take our Tickets.
pub async fn renew(core: &Concierge, bridge: &Bridge) -> Result<(Duration, Option<Instant>), Error> {
    // The lease begins no earlier than this.
    let asked_at = Instant::now();
    let tenure = core.keep_lease().await?;
    bridge.lease_renewed(tenure.safe_for.map(|time| time.saturating_sub(asked_at.elapsed())));
    Ok((tenure.next_in, tenure.safe_for.map(|time| asked_at + time)))
}

/// Returns once another host may take our Tickets, or has taken our id.
async fn keep(core: &Concierge, bridge: &Bridge, mut safe_until: Option<Instant>) {
    loop {
        let renewal = with_retries(|| async {
            match renew(core, bridge).await {
                Err(Error::HostIdTaken { .. }) => Ok(None),
                renewed => renewed.map(Some),
            }
        });
        let renewed = tokio::select! {
            biased;
            () = sleep_until(safe_until.unwrap_or_else(Instant::now)), if safe_until.is_some() => None,
            renewed = renewal => renewed,
        };
        let Some((next_in, until)) = renewed else { return };
        safe_until = until;
        sleep(next_in).await;
    }
}

async fn with_retries<T, F: Future<Output = Result<T, Error>>>(attempt: impl Fn() -> F) -> T {
    let mut is_logged = false;
    loop {
        match attempt().await {
            Ok(value) => return value,
            Err(error) if !std::mem::replace(&mut is_logged, true) => {
                tracing::error!(%error, "the lease could not be renewed");
            }
            Err(_) => {}
        }
        sleep(AFTER_FAILURE).await;
    }
}
