//! From one host on SQLite to three on PostgreSQL.

use anyhow::{Context, Result};
use concierge_testkit::stock;
use futures_util::future::try_join_all;
use serde_json::json;

use super::{Cluster, LEASE, PLAYED, SLOTS};
use crate::support::*;

pub async fn a_history_moves_from_sqlite(cluster: &mut Cluster) -> Result<()> {
    let (url, password) = (cluster.database.url.clone(), cluster.database.password.clone().context("no password")?);
    let password_file = cluster.saved("password", &password)?;
    let copy = ["db", "copy", "--database", &url, "--database-password-file", &password_file, "--host-id", "a"];
    let (cli, first) = (cluster.cli(), &mut cluster.hosts[0]);
    first.harness.start().await?;
    let router = first.harness.create_router(OPERATOR).await?;
    let (ticket, worker) = hire(&first.model, &router, &format!("{PLAYED} Begun on SQLite")).await?;
    worker.bash("echo half > work.txt").await?;
    assert_mentions(&cli.failure(&copy).await?, &["the engine is running"]);
    first.harness.stop().await?;

    let with_password = url.replace('@', ":hunter2@");
    let refusal = cli.failure(&["db", "copy", "--database", &with_password]).await?;
    assert!(refusal.contains("must not hold a password") && !refusal.contains("hunter2"), "{refusal}");
    let before = cli.show(&ticket).await?;
    assert_eq!(cli.run(&copy).await?["rows"]["ticket"], 1);
    assert_mentions(&cli.failure(&copy).await?, &["is not empty"]);
    let after = cli.run(&[&["ticket", "show", &ticket], &copy[2..6]].concat()).await?;
    assert_eq!(after.to_string(), before.to_string().replace(r#""host":"local""#, r#""host":"a""#));

    for host in &mut cluster.hosts {
        host.harness.configure(json!({
            "database": url,
            "databasePasswordFile": password_file,
            "hostId": host.name,
            "concurrency": SLOTS,
            "leaseMs": LEASE.as_millis(),
            "routerBatchMs": 100,
        }))?;
    }
    let (first, others) = cluster.hosts.split_first_mut().context("no host")?;
    first.harness.start().await?;
    try_join_all(others.iter_mut().map(|host| host.harness.start())).await?;
    cluster.until_alive(3).await?;

    // It goes on in its Session and directory, and its Router is found under the host's new name.
    worker.answer(stock::done(&ticket, "Finished on PostgreSQL.", &["work.txt"])).await?;
    router.hears(&ticket, "done").await?;
    let doctor = cluster.hosts[2].harness.cli().run(&["doctor"]).await?;
    assert_mentions(&doctor.to_string(), &[&url]);
    let copy = cluster.hosts[2].harness.workspace().join("copy.sqlite");
    assert_mentions(&cluster.hosts[2].harness.cli().failure(&["backup", &copy.to_string_lossy()]).await?, &["pg_dump"]);
    Ok(())
}
