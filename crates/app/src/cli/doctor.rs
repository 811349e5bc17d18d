//! `concierge doctor`: what goes wrong in practice, and how to mend it.

mod harness;
mod isolation;
mod platform;
mod projects;
mod sources;

use std::process::ExitCode;

use concierge_ports::inbound::signals::Condition;
use concierge_sqlite::EngineLock;
use serde::Serialize;

use super::Installation;
use super::output::{Output, table};
use crate::database::{Place, sqlite_file};
use crate::last_start::LastStart;
use crate::logging;

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Level {
    Ok,
    Warning,
    Problem,
}

#[derive(Serialize)]
struct Check {
    name: String,
    level: Level,
    detail: String,
}

#[derive(Default, Serialize)]
struct Findings {
    ok: bool,
    checks: Vec<Check>,
}

impl Findings {
    fn add(&mut self, name: &str, level: Level, detail: impl Into<String>) {
        self.checks.push(Check { name: name.into(), level, detail: detail.into() });
    }
}

/// Fails if there is a problem.
pub async fn run(place: &Place, output: Output) -> anyhow::Result<ExitCode> {
    let state_dir = &place.state_dir;
    let mut findings = Findings::default();
    let logs = logging::directory(state_dir);
    if EngineLock::is_held(state_dir) {
        findings.add("engine", Level::Ok, format!("running; its log is in {}", logs.display()));
    } else {
        let advice = format!("not running. Start the Harness; if it is up, the reason is in {}", logs.display());
        findings.add("engine", Level::Warning, advice);
    }
    let last_start = LastStart::load(state_dir);
    harness::check_start(last_start.as_ref(), &mut findings);
    if let Err(error) = examine(place, last_start.as_ref(), &mut findings).await {
        findings.add("database", Level::Problem, format!("{error:#}"));
    }
    findings.ok = findings.checks.iter().all(|check| check.level != Level::Problem);
    output.print(&findings, |findings| {
        let row = |check: &Check| [check.level.to_string(), check.name.clone(), check.detail.clone()];
        table(["", "CHECK", "DETAIL"], findings.checks.iter().map(row))
    })?;
    Ok(if findings.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn examine(place: &Place, last_start: Option<&LastStart>, findings: &mut Findings) -> anyhow::Result<()> {
    let database = sqlite_file(&place.state_dir);
    let advice = "Start the Harness with the plugin once, or pass --state-dir";
    anyhow::ensure!(place.server.is_some() || database.exists(), "there is none at {}. {advice}", database.display());
    let installation = Installation::open(place).await?;
    findings.add("database", Level::Ok, installation.store.check().await?);

    let mut alerts = installation.core.situation().await?.alerts;
    // This host's files have just been read anew.
    let own_config = format!("{}:{}", Condition::Config, installation.core.settings().host);
    alerts.retain(|alert| alert.id != own_config);
    if last_start.is_some_and(|start| start.config_errors.is_empty() && start.missing_from_harness.is_empty()) {
        harness::check_conditions(&alerts, findings);
        isolation::check(&installation, findings).await?;
    }
    sources::check(&installation.core, last_start, &mut alerts, findings).await?;
    platform::check(std::env::consts::OS, installation.core.settings(), findings);
    projects::check(&installation.core, findings).await?;
    for alert in alerts {
        // That one is news, and no fault.
        let level = if alert.why == concierge_domain::UPGRADED { Level::Warning } else { Level::Problem };
        findings.add(&alert.why, level, alert.detail.english());
    }
    Ok(())
}
