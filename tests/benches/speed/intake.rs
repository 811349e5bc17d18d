//! Durable webhook intake, through the Harness and straight into the engine.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use concierge_testkit::{Model, Reply, until};
use reqwest::Method;
use serde_json::json;

use crate::engine::Engine;
use crate::figures::{Samples, Target, ratio};
use crate::load::{self, CONNECTIONS, Connection};
use crate::rig::{self, ENDPOINT, Traffic};

pub async fn measure() -> Result<()> {
    through_the_harness().await?;
    let baseline = one_row_per_transaction()?;
    for traffic in Traffic::ALL {
        let home = rig::folder()?;
        rig::add_source(home.path(), &[]).await?;
        let engine = Engine::start(home.path(), json!({}), None).await?;
        let ours = flood(&engine, traffic).await?;
        ratio(&format!("Intake straight into the engine: {}", traffic.name()), ours, baseline, "/s", Target::None);
        if matches!(traffic, Traffic::Requests) {
            let calm = asks(&engine).await?;
            let (_, flooded) = tokio::try_join!(flood(&engine, traffic), asks(&engine))?;
            ratio("An operator's ask during that flood, against after it (p95)", flooded, calm, "ms", Target::None);
        }
        engine.stop().await?;
    }
    Ok(())
}

pub async fn flood(engine: &Engine, traffic: Traffic) -> Result<f64> {
    load::rate(vec![(); CONNECTIONS], async |()| {
        let status = engine.shim.post(&traffic.event()).await?;
        ensure!(status == traffic.status(), "status {status}");
        Ok(())
    })
    .await
}

async fn asks(engine: &Engine) -> Result<f64> {
    let (mut samples, start) = (Samples::default(), Instant::now());
    while start.elapsed() < load::MEASURED {
        samples.time(engine.shim.ask(0)).await?;
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(samples.percentile(95))
}

async fn through_the_harness() -> Result<()> {
    // The one worker never ends, so the Tickets queue, and no Session is measured with them.
    let (model, folder) = (Model::start(async |_| Reply::Hold).await?, rig::folder()?);
    let harness = rig::harness(&model, folder.path(), json!({"concurrency": 1})).await?;
    rig::add_source(&harness.dsh_home(), &[]).await?;
    until("the endpoint", async || Ok(harness.api().anonymous(Method::POST, ENDPOINT)?.send().await?.status() == 401))
        .await?;
    let port = harness.api().login_url()?.port().context("no port")?;
    let rate = async |path, traffic: Traffic, status| {
        load::rate(Connection::many(port).await?, async |to| to.post(path, &traffic.event(), status).await).await
    };
    for traffic in Traffic::ALL {
        let baseline = rate("/baseline/nothing", traffic, 202).await?;
        let ours = rate(ENDPOINT, traffic, traffic.status()).await?;
        ratio(&format!("Intake through the Harness: {}", traffic.name()), ours, baseline, "/s", Target::None);
    }
    Ok(())
}

fn one_row_per_transaction() -> Result<f64> {
    let folder = rig::folder()?;
    let db = rusqlite::Connection::open(folder.path().join("baseline.sqlite"))?;
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE event (body TEXT)")?;
    let (mut insert, mut rows, start) = (db.prepare("INSERT INTO event VALUES (?)")?, 0, Instant::now());
    while start.elapsed() < load::MEASURED {
        rows += insert.execute([Traffic::Requests.event()])?;
    }
    Ok(rows as f64 / start.elapsed().as_secs_f64())
}
