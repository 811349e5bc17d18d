//! `concierge notify`.

use std::process::ExitCode;

use clap::Subcommand;
use concierge_ports::inbound::views::tryouts::TestedDestination;

use super::Installation;
use super::output::{Output, table};

#[derive(Subcommand)]
pub enum Command {
    /// Send a message to each destination in `notify`, and print its answer
    Test,
}

/// The exit status is a failure if any destination fails.
pub async fn run(Installation { core, .. }: &Installation, _: Command, output: Output) -> anyhow::Result<ExitCode> {
    let tested = core.send_test_notification().await?;
    anyhow::ensure!(!tested.is_empty(), "the config that the Harness last loaded has no destination in `notify`");
    let row = |TestedDestination { destination, ok, answer }: &TestedDestination| {
        [destination.to_string(), if *ok { "sent" } else { "failed" }.into(), answer.clone()]
    };
    output.print(&tested, |tested| table(["TO", "OUTCOME", "ANSWER"], tested.iter().map(row)))?;
    Ok(if tested.iter().all(|each| each.ok) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
