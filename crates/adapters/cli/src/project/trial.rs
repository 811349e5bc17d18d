//! Waiting for a project's trial, and showing it.

use std::time::Duration;

use anyhow::{Result, ensure};
use concierge_ports::inbound::views::tryouts::{ProjectTrial, TrialStep};
use serde_json::json;

use crate::Installation;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub fn require_engine(Installation { place, .. }: &Installation) -> Result<()> {
    ensure!(
        place.is_engine_running(),
        "only the engine reaches the sandbox, and it is not running here. Start the Harness"
    );
    Ok(())
}

pub async fn outcome(installation: &Installation, asked: &ProjectTrial) -> Result<ProjectTrial> {
    loop {
        if let Some(trial) = installation.core.trial_outcome(asked).await? {
            return Ok(trial);
        }
        require_engine(installation)?;
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// The outcome, and for a project that is not in the config, how to act on it.
pub fn report(Installation { core, .. }: &Installation, trial: &ProjectTrial) -> String {
    let name = &trial.project;
    let mut parts = vec![as_text(trial)];
    if !core.config().projects.is_configured(name) {
        if !trial.ok {
            parts.push(format!("To change a command: concierge project set {name} setup=CMD check=CMD"));
        }
        if !trial.refused.is_empty() || !trial.refused_outside.is_empty() {
            parts.push(format!(
                "A project with a grant must be in the config as a whole. `concierge project show {name}` prints it."
            ));
        }
    }
    parts.join("\n\n")
}

fn as_text(trial: &ProjectTrial) -> String {
    let ProjectTrial { steps, advice, log, hosts, refused, refused_outside, protected, unmatched, .. } = trial;
    let proposal = trial
        .proposed_setup
        .as_ref()
        .map(|setup| format!("The repository's files suggest:\n  setup: {}", json!(setup)));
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
