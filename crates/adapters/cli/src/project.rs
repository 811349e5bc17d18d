//! `concierge project`.

mod add;
mod commands;
mod node_server;

use std::process::ExitCode;
use std::time::Duration;

use clap::Subcommand;
use concierge_ports::inbound::views::tryouts::{ProjectTrial, TrialStep};
use concierge_ports::records::checkout::Stage;
use serde::Serialize;
use serde_json::json;

use super::Installation;
use super::output::Output;
use super::ports::Git;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Subcommand)]
pub enum Command {
    /// Propose `setup` and `check` for a repository, and print the config to paste
    Add(add::Arguments),
    /// Run the clone, `setup` and `check` on the base, in the sandbox and with no model, and say what to mend
    Try { name: String },
}

/// `open` is awaited only by a command that needs an installation.
pub async fn run(
    open: impl Future<Output = anyhow::Result<Installation>>,
    git: &dyn Git,
    command: Command,
    output: Output,
) -> anyhow::Result<ExitCode> {
    match command {
        Command::Add(arguments) => add::run(git, arguments, output).await.map(|()| ExitCode::SUCCESS),
        Command::Try { name } => try_out(&open.await?, &name, output).await,
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    #[serde(flatten)]
    trial: ProjectTrial,
    /// If the check has failed: the `setup` that the repository's files suggest.
    proposed_setup: Option<String>,
}

/// The exit status is a failure if any step fails.
async fn try_out(Installation { core, place }: &Installation, name: &str, output: Output) -> anyhow::Result<ExitCode> {
    let require_engine = || {
        let advice = "only the engine reaches the sandbox, and it is not running here. Start the Harness";
        place.is_engine_running().then_some(()).ok_or_else(|| anyhow::anyhow!(advice))
    };
    require_engine()?;
    let asked = core.request_trial(name).await?;
    let trial = loop {
        if let Some(trial) = core.trial_outcome(&asked).await? {
            break trial;
        }
        require_engine()?;
        tokio::time::sleep(POLL_INTERVAL).await;
    };
    let has_check_failed = trial.steps.iter().any(|step| step.step == Stage::Check && !step.ok);
    let project = core.config().projects.get(&trial.project).filter(|_| has_check_failed);
    let guessed = project.and_then(|project| commands::guess(project.path.as_ref()).ok());
    let proposed_setup = guessed.map(|guessed| guessed.setup.join(" && ")).filter(|setup| !setup.is_empty());
    let code = if trial.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    output.print(&Outcome { trial, proposed_setup }, as_text).map(|()| code)
}

fn as_text(Outcome { trial, proposed_setup }: &Outcome) -> String {
    let ProjectTrial { steps, advice, log, hosts, refused, refused_outside, protected, unmatched, .. } = trial;
    let proposal =
        proposed_setup.as_ref().map(|setup| format!("The repository's files suggest:\n  setup: {}", json!(setup)));
    let line = |TrialStep { step, ok, ms, detail }: &TrialStep| {
        format!("{:<8}{step:<7}{:>7.1} s  {detail}", if *ok { "ok" } else { "failed" }, *ms as f64 / 1e3)
    };
    let steps = steps.iter().map(line).collect::<Vec<_>>().join("\n");
    let log = log.as_ref().map(|log| format!("The whole log is {log}"));
    let lists = [
        ("These are protected, because setup or check runs them:", protected),
        ("These globs of `protect` match nothing:", unmatched),
        ("Every Ticket of the project may reach what its setup has reached:", hosts),
        ("The sandbox has refused some things. If they are needed, add this to the config:", refused),
        (
            "The check reaches more than a Ticket from outside may. To allow that, add this to the config:",
            refused_outside,
        ),
    ];
    let lists = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
    let lists = lists.map(|(heading, lines)| format!("{heading}\n  {}", lines.join("\n  ")));
    [steps].into_iter().chain(lists).chain(log).chain(advice.clone()).chain(proposal).collect::<Vec<_>>().join("\n\n")
}
