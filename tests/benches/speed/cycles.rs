//! Whole Ticket life cycles with instant Sessions, and what an idle engine costs.

use std::time::{Duration, Instant};

use anyhow::Result;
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
    plain("The engine's idle memory", engine.memory("VmRSS")?, "MB", Some(30.0));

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
    engine.stop().await
}
