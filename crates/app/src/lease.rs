//! Renews this host's lease, and stops its workers when it cannot.

use std::sync::Arc;
use std::time::Duration;

use concierge_domain::{Concierge, Tenure};
use concierge_dsh::Bridge;
use tokio::time::{Instant, sleep, sleep_until};

const AFTER_FAILURE: Duration = Duration::from_millis(250);

pub async fn keep(core: Arc<Concierge>, bridge: Bridge) {
    let mut safe_until = None;
    loop {
        let (asked_at, tenure) = tokio::select! {
            biased;
            () = sleep_until(safe_until.unwrap_or_else(Instant::now)), if safe_until.is_some() => {
                tracing::warn!("the lease has run out, so the workers are stopped");
                bridge.stop_workers().await;
                let renewed = renew(&core).await;
                // Whatever no other host has taken meanwhile goes on, as after a restart.
                if let Err(error) = core.recover().await {
                    tracing::error!(%error, "the workers could not be briefed again at once");
                }
                renewed
            }
            renewed = renew(&core) => renewed,
        };
        safe_until = tenure.safe_for.map(|time| asked_at + time);
        sleep(tenure.next_in).await;
    }
}

/// Returns when the successful attempt began, which is no later than the lease does.
async fn renew(core: &Concierge) -> (Instant, Tenure) {
    let mut told = false;
    loop {
        let asked_at = Instant::now();
        match core.keep_lease().await {
            Ok(tenure) => return (asked_at, tenure),
            Err(error) if !std::mem::replace(&mut told, true) => {
                tracing::error!(%error, "the lease could not be renewed")
            }
            Err(_) => {}
        }
        sleep(AFTER_FAILURE).await;
    }
}
