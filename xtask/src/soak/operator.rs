//! The operator's orders, on the command line. None is given again later, so one that a kill loses leaves its job hanging.

use anyhow::Result;
use concierge_testkit::Cli;
use serde_json::Value;

use super::jobs::{Job, Order};
use super::script::{REJECTION, file_of};
use super::world::{World, id_of};

/// Gives each job its next order, if that is due.
pub async fn act(world: &World, jobs: &mut [Job]) -> Result<()> {
    let all = world.tickets().await?;
    for job in jobs {
        let Some(order) = job.orders.front() else { continue };
        let tickets = job.tickets(&all);
        if !tickets.is_empty() && tickets.iter().all(|ticket| ticket["state"] == order.due_in()) {
            order.give(&world.harness.cli(), &tickets).await?;
            job.orders.pop_front();
        }
    }
    Ok(())
}

impl Order {
    fn due_in(self) -> &'static str {
        match self {
            Self::Approve => "plan_ready",
            Self::Land | Self::LandTogether | Self::SendBack => "ready_to_land",
            Self::LandRevision => "revised",
            Self::Revert => "landed",
        }
    }

    async fn give(self, cli: &Cli, tickets: &[&Value]) -> Result<()> {
        let id = id_of(tickets[0]);
        let land = Vec::from_iter(["ticket", "land"].into_iter().chain(tickets.iter().map(|ticket| id_of(ticket))));
        match self {
            Self::Approve => {
                twice(cli, &["ticket", "approve", id, "--revision", &tickets[0]["goal"]["revision"].to_string()]).await
            }
            Self::Land | Self::LandRevision => twice(cli, &land).await,
            Self::LandTogether => while_paused(cli, &[&land]).await,
            // The result is in the merge queue when the operator thinks better of it.
            Self::SendBack => {
                let rejection = format!("{REJECTION}{}", file_of(id));
                while_paused(cli, &[&land, &["ticket", "add", &rejection, "--continues", id]]).await
            }
            Self::Revert => twice(cli, &["ticket", "revert", id]).await,
        }
    }
}

/// As by an operator who missed the answer. The second may be refused, and the verdict finds whether it did harm.
async fn twice(cli: &Cli, command: &[&str]) -> Result<()> {
    cli.run(command).await?;
    cli.command().args(command).output().await?;
    Ok(())
}

/// The merge queue begins no turn between these commands.
async fn while_paused(cli: &Cli, commands: &[&[&str]]) -> Result<()> {
    cli.run(&["pause"]).await?;
    for command in commands {
        cli.run(command).await?;
    }
    cli.run(&["resume"]).await.map(drop)
}
