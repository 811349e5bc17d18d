//! Hosts that freeze and die.

use std::time::Instant;

use anyhow::{Context, Result};
use concierge_testkit::{Puppet, ROUTER, Reply, package, stock, until, worker_session};
use serde_json::json;

use super::{Cluster, LEASE};
use crate::support::*;

/// Waits until the Ticket has a worker on another host, which must be told what was left behind.
async fn restarted(cluster: &Cluster, ticket: &str, lost: usize) -> Result<Puppet> {
    let since = Instant::now();
    let (_, worker) = cluster.worker_of(ticket, Some(lost)).await?;
    eprintln!("{ticket} restarted elsewhere after {:.1?}", since.elapsed());
    assert!(since.elapsed() < 2 * LEASE, "{:?}", since.elapsed());
    let (host, brief) = (&cluster.hosts[lost], worker.request().await?.brief().context("no brief")?);
    let directory = host.harness.worker_dir(ticket).display().to_string();
    assert_mentions(&brief.to_string(), &[&format!("Host {} was lost", host.name), &directory]);
    Ok(worker)
}

pub async fn a_frozen_host_is_fenced(cluster: &Cluster) -> Result<()> {
    let (cli, frozen) = (cluster.cli(), &cluster.hosts[1]);
    let (ticket, old) = cluster.hire_on(1, async |text| cli.add(text).await).await?;
    old.request().await?;
    frozen.harness.signal("STOP")?;
    let new = restarted(cluster, &ticket, 1).await?;
    assert_eq!(cluster.status().await?["alerts"][0]["id"], "host-down:b");

    // This answer waits in the socket, and is the first thing that the host sees.
    old.answer(stock::report(&ticket, "done", "From the frozen host.")).await?;
    frozen.harness.signal("CONT")?;
    let session = frozen.harness.session(&worker_session(&ticket));
    until("the thawed host to stop its worker", async || Ok(!session.is_loaded().await?)).await?;
    cluster.until_alive(3).await?;

    // The stop may have come before that report. The operator can still make this worker try.
    session.prompt("Report now.").await?;
    let late = old.call("superagent_report", json!({"ticket_id": ticket, "state": "done", "summary": "Late."})).await?;
    assert_eq!(late.json()?["reason"], "replaced-worker");
    old.answer(Reply::text("I stop.")).await?;

    new.answer(stock::report(&ticket, "done", "From the new host.")).await?;
    cli.reaches(&ticket, "done").await?;
    let reports = cli.show(&ticket).await?["reports"].take();
    assert_eq!((&reports[0]["summary"], reports.get(1)), (&json!("From the new host."), None));
    assert_eq!(cluster.status().await?["alerts"], json!([]));
    cluster.until_idle().await
}

pub async fn a_killed_host_is_replaced_and_forgotten(cluster: &mut Cluster) -> Result<()> {
    let (cli, doomed) = (cluster.cli(), &cluster.hosts[2]);
    let router = doomed.harness.create_router(OPERATOR).await?;
    let (ticket, _) = cluster.hire_on(2, async |text| file(&doomed.model, &router, text).await).await?;
    assert_mentions(&cli.failure(&["host", "forget", "c"]).await?, &["has its lease"]);
    cluster.hosts[2].harness.kill().await?;
    restarted(cluster, &ticket, 2).await?.answer(stock::report(&ticket, "done", "Finished elsewhere.")).await?;
    cli.reaches(&ticket, "done").await?;
    let status = cluster.status().await?;
    assert_eq!((&status["hosts"][2]["alive"], &status["alerts"][0]["id"]), (&json!(false), &json!("host-down:c")));

    assert_panel_shows(&cluster.hosts[0].harness, "hosts", &["a 0/2", "b 0/2", "c 0/2 · down", "on a", "on b"]).await?;

    // Its Router will never hear of the ending, so the leader's does.
    cli.run(&["host", "forget", "c"]).await?;
    let hosts = cluster.status().await?["hosts"].take();
    let leader = cluster.hosts.iter().enumerate().find(|(at, _)| hosts[at]["leads"] == true).context("no leader")?.1;
    until("the leader's Router to be there", async || leader.harness.session(ROUTER).is_loaded().await).await?;
    leader.harness.session(ROUTER).hears(&ticket, "done").await?;
    assert_eq!((hosts.get(2), &cluster.status().await?["alerts"]), (None, &json!([])));
    Ok(())
}

pub async fn workers_stop_when_no_engine_can_start(cluster: &Cluster) -> Result<()> {
    let (cli, broken) = (cluster.cli(), &cluster.hosts[1].harness);
    let (ticket, old) = cluster.hire_on(1, async |text| cli.add(text).await).await?;
    old.request().await?;
    std::fs::remove_file(package::engine_in(&broken.plugin_dir()))?;
    broken.kill_engine().await?;
    restarted(cluster, &ticket, 1).await?;
    let session = broken.session(&worker_session(&ticket));
    until("the shim to stop the worker", async || Ok(!session.is_loaded().await?)).await
}
