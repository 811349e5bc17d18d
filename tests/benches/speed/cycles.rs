//! Whole Ticket life cycles with instant Sessions, and what an idle engine costs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use async_trait::async_trait;
use concierge_domain::{Concierge, Ports};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Change;
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::traits::Commits;
use concierge_tests::{ROUTER, World};
use futures_util::future::try_join_all;
use serde_json::json;

use crate::engine::Engine;
use crate::figures::plain;
use crate::rig;

const ROUTERS: usize = 8;
const TICKETS: usize = 2_000;
const IDLE: Duration = Duration::from_secs(20);

pub async fn measure() -> Result<()> {
    let home = rig::folder()?;
    rig::add_source(home.path(), &[]).await?;
    let engine = Engine::start(home.path(), json!({"concurrency": 16}), Some(Duration::ZERO)).await?;
    tokio::time::sleep(Duration::from_secs(1)).await;
    let before = engine.cpu_time()?;
    tokio::time::sleep(IDLE).await;
    plain(
        "The engine's idle CPU",
        engine.cpu_time()?.saturating_sub(before).div_duration_f64(IDLE) * 100.0,
        "% of a core",
        None,
    );
    plain("The engine's idle memory", engine.memory("VmRSS")?, "MB", Some(25.0));

    let start = Instant::now();
    try_join_all((0..ROUTERS).map(async |router| {
        for _ in 0..TICKETS / ROUTERS {
            engine.shim.ask(router).await?;
        }
        anyhow::Ok(())
    }))
    .await?;
    engine.shim.finished.subscribe().wait_for(|finished| *finished >= TICKETS).await?;
    plain("Ticket life cycles with instant Sessions", TICKETS as f64 / start.elapsed().as_secs_f64(), "/s", None);
    plain("Commits per life cycle", commits_per_cycle().await?.into(), "", Some(8.0));
    engine.stop().await
}

struct Counted(Arc<dyn Commits>, AtomicU32);

#[async_trait]
impl Commits for Counted {
    async fn commit(&self, change: Change) -> StoreResult<()> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.commit(change).await
    }

    async fn prune(&self, until: Timestamp, remove: bool) -> StoreResult<Pruned> {
        self.0.prune(until, remove).await
    }
}

/// For one Ticket alone, which shares no commit with another: from the ask until the Router has answered its ending.
async fn commits_per_cycle() -> Result<u32> {
    let mut world = World::new().await;
    world.settle().await;
    let counted = Arc::new(Counted(world.ports.commits.clone(), AtomicU32::new(0)));
    world.core = Concierge::new(Ports { commits: counted.clone(), ..world.ports.clone() }, world.settings.clone());
    world.report(&world.file(rig::REQUEST).await, ReportState::Done, "Done.").await?;
    assert_eq!(world.kinds_heard(ROUTER).await, ["worker_report"]);
    Ok(counted.1.load(Ordering::Relaxed))
}
