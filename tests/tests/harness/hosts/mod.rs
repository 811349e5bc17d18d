//! Three Harnesses on one PostgreSQL. Each has a model of its own, which shows where a worker runs.

mod failures;
mod moving;
mod outside;
mod sharing;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use concierge_testkit::postgres::{Database, Server};
use concierge_testkit::{Cli, Gate, Harness, Model, Puppet, Reply, Request, eventually, stock, until, worker_session};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const NAMES: [&str; 3] = ["a", "b", "c"];
const SLOTS: usize = 2;
const LEASE: Duration = Duration::from_secs(8);
/// The test plays the worker of a request that has this in it. Any other reports `done` once the gate is open.
const PLAYED: &str = "[played]";

struct Host {
    name: &'static str,
    harness: Harness,
    model: Model,
}

struct Cluster {
    hosts: Vec<Host>,
    gate: Gate,
    database: Database,
    files: TempDir,
}

#[tokio::test]
async fn three_hosts_share_one_queue() -> Result<()> {
    let mut cluster = Cluster::install().await?;
    scenario(moving::a_history_moves_from_sqlite(&mut cluster)).await?;
    scenario(sharing::thirty_tickets_run_on_all_three(&cluster)).await?;
    scenario(sharing::a_follow_up_and_a_cancel_reach_another_host(&cluster)).await?;
    let hook = scenario(outside::one_event_at_two_hosts_makes_one_ticket(&cluster)).await?;
    scenario(outside::one_host_polls_and_replies(&cluster)).await?;
    scenario(outside::the_database_restarts_under_load(&cluster, &hook)).await?;
    scenario(failures::a_frozen_host_is_fenced(&cluster)).await?;
    scenario(failures::a_killed_host_is_replaced_and_forgotten(&mut cluster)).await?;
    scenario(failures::workers_stop_when_no_engine_can_start(&cluster)).await?;

    scenario(the_password_is_kept_nowhere(&cluster)).await
}

async fn the_password_is_kept_nowhere(cluster: &Cluster) -> Result<()> {
    let password = cluster.database.password.as_deref().context("no password")?;
    let mut kept = cluster.database.execute("SELECT value FROM concierge.kv UNION SELECT state FROM concierge.host")?;
    for Host { harness, .. } in &cluster.hosts {
        let note = std::fs::read_to_string(harness.state_dir().join("database.json"))?;
        kept.extend([harness.engine_log(), harness.console(), note]);
    }
    assert!(kept.iter().all(|text| !text.contains(password)));
    Ok(())
}

async fn script(request: Arc<Request>, gate: Gate) -> Reply {
    match request.ticket_id() {
        None if request.is_from(DESK) => Reply::Hold,
        None => sharing::router(&request),
        Some(_) if request.brief().is_some_and(|brief| brief["task"].to_string().contains(PLAYED)) => Reply::Hold,
        Some(_) if request.new_texts.is_empty() && request.last_result().is_some_and(|last| !last.is_error) => {
            Reply::text("Reported.")
        }
        Some(ticket) => {
            gate.pass().await;
            // As a model would, it tries again if the database was away.
            if request.last_result().is_some() {
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
            stock::report(ticket, "done", "Finished.")
        }
    }
}

impl Cluster {
    async fn install() -> Result<Self> {
        let (database, files, gate) =
            (Database::on(Arc::new(Server::local()?))?, tempfile::tempdir()?, Gate::default());
        let mut hosts = Vec::new();
        for name in NAMES {
            let gate = gate.clone();
            let model = Model::start(move |request| script(request, gate.clone())).await?;
            hosts.push(Host { name, harness: Harness::scripted(&model).install()?, model });
        }
        Ok(Self { hosts, gate, database, files })
    }

    /// Saves a file that every host can read, as a Windows editor does, and returns its path.
    fn saved(&self, name: &str, text: &str) -> Result<String> {
        let path = self.files.path().join(name);
        std::fs::write(&path, format!("\u{feff}{text}\r\n"))?;
        Ok(path.display().to_string())
    }

    fn cli(&self) -> Cli {
        self.hosts[0].harness.cli()
    }

    async fn status(&self) -> Result<Value> {
        self.cli().run(&["status"]).await
    }

    async fn until_alive(&self, count: usize) -> Result<()> {
        until(&format!("{count} hosts to be up"), async || {
            let Ok(status) = self.status().await else { return Ok(false) };
            Ok(status["hosts"].as_array().into_iter().flatten().filter(|host| host["alive"] == true).count() == count)
        })
        .await
    }

    async fn until_idle(&self) -> Result<()> {
        until("every Ticket to end and every slot to be free", async || {
            let status = self.status().await?;
            let is_free = status["hosts"].as_array().into_iter().flatten().all(|host| host["slots"]["used"] == 0);
            Ok(is_free && status["tickets"] == json!({"queued": 0, "held": 0, "running": 0}))
        })
        .await
    }

    /// Files Tickets through `file` until one runs on that host, and cancels the others.
    async fn hire_on(&self, at: usize, mut file: impl AsyncFnMut(&str) -> Result<String>) -> Result<(String, Puppet)> {
        let mut others: Vec<String> = Vec::new();
        loop {
            let ticket = file(&format!("{PLAYED} Job {}", fastrand::u32(..))).await?;
            let (host, worker) = self.worker_of(&ticket, None).await?;
            if host == at {
                for other in others {
                    self.cli().run(&["ticket", "cancel", &other]).await?;
                }
                return Ok((ticket, worker));
            }
            others.push(ticket);
        }
    }

    /// Waits until a worker of the Ticket asks its model, on any host but one.
    async fn worker_of(&self, ticket: &str, but: Option<usize>) -> Result<(usize, Puppet)> {
        let session = worker_session(ticket);
        eventually(&format!("a worker of {ticket}"), async || {
            let mut hosts = self.hosts.iter().enumerate().filter(|(at, _)| Some(*at) != but);
            let found = hosts.find(|(_, host)| !host.model.requests_from(&session).is_empty());
            Ok(found.map(|(at, host)| (at, host.model.puppet(&session))))
        })
        .await
    }
}
