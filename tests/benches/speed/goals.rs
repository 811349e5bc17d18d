//! A goal of twelve independent steps, against the same twelve asked by hand in turn.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use concierge_testkit::{Cli, Model, Reply, Request, eventually_within, stock, until};
use serde_json::json;

use crate::figures::{Target, ratio};
use crate::rig::{self, sh};

const STEPS: usize = 12;
const SLOTS: usize = 4;
/// How long the model takes over each change.
const WORK: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_mins(10);

pub async fn measure() -> Result<()> {
    let (folder, home) = (rig::folder()?, rig::folder()?);
    let repository = folder.path();
    rig::thousand_files(repository)?;
    let config = json!({"projects": {"site": {"path": repository, "check": "test -e 1"}}, "concurrency": SLOTS});
    let model = Model::start(async |request| reply(&request).await).await?;
    let harness = rig::harness(&model, home.path(), config).await?;
    let cli = harness.cli();

    let start = Instant::now();
    for number in 1..=STEPS {
        let ticket = add(&cli, &[&format!("Add file {number}")]).await?;
        land(&cli, &ticket).await?;
    }
    let by_hand = start.elapsed();

    let goal = add(&cli, &["Add twelve more files", "--plan"]).await?;
    until("the plan", async || Ok(cli.show(&goal).await?["plan"]["awaitsApproval"] == true)).await?;
    let start = Instant::now();
    cli.run(&["ticket", "approve", &goal]).await?;
    land(&cli, &goal).await?;
    let as_goal = start.elapsed();

    let commits: usize = sh(repository, "git rev-list --count main")?.trim().parse()?;
    ensure!(commits == 1 + 2 * STEPS, "the base has {commits} commits");
    let what = "A goal of twelve steps with four slots, against twelve asks in turn";
    ratio(what, as_goal.as_secs_f64(), by_hand.as_secs_f64(), "s", Target::AtMost(0.35));
    Ok(())
}

/// The planner answers at once, and each worker adds a file that is named after its Ticket.
async fn reply(request: &Request) -> Reply {
    let is_planner = request.brief().is_some_and(|brief| brief["goal"]["projects"].is_array());
    match (request.ticket_id(), request.results.len()) {
        (Some(_), 0) if is_planner => {
            let names = Vec::from_iter((1..=STEPS).map(|number| format!("step-{number}")));
            let steps: Vec<(&str, &[&str])> = names.iter().map(|name| (name.as_str(), &[][..])).collect();
            stock::plan(&steps)
        }
        (Some(ticket), 0) => {
            tokio::time::sleep(WORK).await;
            Reply::bash(&format!("touch {ticket}; git add -A; git commit -qm Work"))
        }
        (Some(ticket), 1) if !is_planner => stock::report(ticket, "done", "Done."),
        _ => Reply::text("Noted."),
    }
}

async fn add(cli: &Cli, arguments: &[&str]) -> Result<String> {
    let added = cli.run(&[&["ticket", "add", "--project", "site"][..], arguments].concat()).await?;
    Ok(added["ticket_id"].as_str().context("no Ticket")?.to_owned())
}

/// Lands the Ticket's result as soon as it has one.
async fn land(cli: &Cli, ticket: &str) -> Result<()> {
    let is_done = async || Ok((cli.show(ticket).await?["ticket"]["status"] == "done").then_some(()));
    eventually_within(PATIENCE, "the result", is_done).await?;
    cli.run(&["ticket", "land", ticket]).await?;
    until("the result to land", async || Ok(cli.show(ticket).await?["ticket"]["landing"]["state"] == "landed")).await
}
