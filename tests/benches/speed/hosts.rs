//! Four hosts against one, on one PostgreSQL, with instant Sessions that hold their slot for a fixed time.

use std::time::Duration;

use anyhow::Result;
use concierge_testkit::postgres::Database;
use serde_json::json;

use crate::engine::Engine;
use crate::figures::{Target, ratio};
use crate::rig;

const SLOTS: usize = 4;
const WORK: Duration = Duration::from_millis(500);
const MEASURED: Duration = Duration::from_secs(15);

pub async fn measure() -> Result<()> {
    let (one, four) = (tickets_a_second(1).await?, tickets_a_second(4).await?);
    ratio("Tickets finished by four hosts, against one", four, one, "/s", Target::AtLeast(3.5));
    Ok(())
}

async fn tickets_a_second(count: usize) -> Result<f64> {
    let (database, folder) = (tokio::task::spawn_blocking(Database::new).await??, rig::folder()?);
    let mut config = json!({"database": database.url, "concurrency": SLOTS});
    if let Some(password) = &database.password {
        std::fs::write(folder.path().join("password"), password)?;
        config["databasePasswordFile"] = json!(folder.path().join("password"));
    }
    let mut hosts = Vec::new();
    for number in 0..count {
        config["hostId"] = format!("host-{number}").into();
        hosts.push(Engine::start(&folder.path().join(number.to_string()), config.clone(), Some(WORK)).await?);
    }
    // All are filed on one host, and there are more than the hosts can finish.
    let (filer, control) = (&hosts[0].shim, "superagent_control");
    filer.tool("router-0", control, json!({"action": "pause"})).await?;
    for _ in 0..count * SLOTS * (MEASURED.div_duration_f64(WORK) as usize + 10) {
        filer.ask(0).await?;
    }
    filer.tool("router-0", control, json!({"action": "resume"})).await?;

    let finished = || hosts.iter().map(|host| *host.shim.finished.borrow()).sum::<usize>();
    tokio::time::sleep(4 * WORK).await;
    let before = finished();
    tokio::time::sleep(MEASURED).await;
    Ok((finished() - before) as f64 / MEASURED.as_secs_f64())
}
