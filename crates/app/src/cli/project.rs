//! `concierge project`.

mod add;
mod commands;

use std::process::ExitCode;
use std::time::Duration;

use clap::Subcommand;
use concierge_domain::{ProjectTrial, TrialStep};
use concierge_sqlite::EngineLock;

use super::Installation;
use super::output::Output;

const LOOK_AGAIN: Duration = Duration::from_millis(100);

#[derive(Subcommand)]
pub enum Command {
    /// Propose `setup` and `check` for a repository, and print the config to paste
    Add(add::Arguments),
    /// Run the clone, `setup` and `check` on the base, in the sandbox and with no model, and say what to mend
    Try { name: String },
}

/// `open` is not awaited for what needs no installation.
pub async fn run(
    open: impl Future<Output = anyhow::Result<Installation>>,
    command: Command,
    output: Output,
) -> anyhow::Result<ExitCode> {
    match command {
        Command::Add(arguments) => add::run(arguments, output).await.map(|()| ExitCode::SUCCESS),
        Command::Try { name } => try_out(&open.await?, &name, output).await,
    }
}

/// Fails if a step does.
async fn try_out(
    Installation { core, state_dir, .. }: &Installation,
    name: &str,
    output: Output,
) -> anyhow::Result<ExitCode> {
    let require_engine = || {
        let advice = "only the engine reaches the sandbox, and it is not running here. Start the Harness";
        EngineLock::is_held(state_dir).then_some(()).ok_or_else(|| anyhow::anyhow!(advice))
    };
    require_engine()?;
    let asked = core.ask_for_trial(name).await?;
    let trial = loop {
        if let Some(trial) = core.finished_trial(&asked).await? {
            break trial;
        }
        require_engine()?;
        tokio::time::sleep(LOOK_AGAIN).await;
    };
    output.print(&trial, as_text)?;
    Ok(if trial.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn as_text(ProjectTrial { steps, advice, log, hosts, refused, refused_outside, .. }: &ProjectTrial) -> String {
    let line = |TrialStep { step, ok, ms, detail }: &TrialStep| {
        format!("{:<8}{step:<7}{:>7.1} s  {detail}", if *ok { "ok" } else { "failed" }, *ms as f64 / 1e3)
    };
    let steps = steps.iter().map(line).collect::<Vec<_>>().join("\n");
    let log = log.as_ref().map(|log| format!("The whole log is {log}"));
    let access = [
        ("Every Ticket of the project may reach what its setup has reached:", hosts),
        ("The sandbox has refused some things. If they are needed, add this to the config:", refused),
        (
            "The check reaches more than a Ticket from outside may. To allow that, add this to the config:",
            refused_outside,
        ),
    ];
    let access = access.into_iter().filter(|(_, lines)| !lines.is_empty());
    let access = access.map(|(heading, lines)| format!("{heading}\n  {}", lines.join("\n  ")));
    [steps].into_iter().chain(access).chain(log).chain(advice.clone()).collect::<Vec<_>>().join("\n\n")
}
