//! `concierge doctor`: what goes wrong in practice, and how to mend it.

mod harness;
mod isolation;
mod platform;
mod projects;
mod sources;

use std::process::ExitCode;
use std::rc::Rc;

use concierge_ports::inbound::signals::Condition;
use concierge_ports::records::source::UPGRADED;
use serde::Serialize;

use super::Installation;
use super::output::{Output, table};
use super::ports::{Place, Process, StartReport};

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

/// The exit status is a failure if there is a problem.
pub async fn run(process: &dyn Process, place: Rc<dyn Place>, output: Output) -> anyhow::Result<ExitCode> {
    let mut findings = Findings::default();
    let logs = place.log_directory();
    if place.is_engine_running() {
        findings.add("engine", Level::Ok, format!("running; its log is in {}", logs.display()));
    } else {
        let advice = format!("not running. Start the Harness; if it is up, the reason is in {}", logs.display());
        findings.add("engine", Level::Warning, advice);
    }
    let last_start = place.last_start();
    harness::check_start(last_start.as_ref(), process.tested_harness(), &mut findings);
    if let Err(error) = examine(process, place, last_start.as_ref(), &mut findings).await {
        findings.add("database", Level::Problem, format!("{error:#}"));
    }
    findings.ok = findings.checks.iter().all(|check| check.level != Level::Problem);
    output.print(&findings, |findings| {
        let row = |check: &Check| [check.level.to_string(), check.name.clone(), check.detail.clone()];
        table(["", "CHECK", "DETAIL"], findings.checks.iter().map(row))
    })?;
    Ok(if findings.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn examine(
    process: &dyn Process,
    place: Rc<dyn Place>,
    last_start: Option<&StartReport>,
    findings: &mut Findings,
) -> anyhow::Result<()> {
    let (core, location) = place.open_checked().await?;
    findings.add("database", Level::Ok, location);
    let installation = Installation { core, place };

    let mut alerts = installation.core.show_status().await?.alerts;
    // This host's config files have just been checked, so the engine's alert about them would be a duplicate.
    let own_config = format!("{}:{}", Condition::Config, installation.core.config().host);
    alerts.retain(|alert| alert.id != own_config);
    if last_start.is_some_and(|start| start.config_errors.is_empty() && start.harness_problem.is_none()) {
        harness::check_conditions(&alerts, findings);
        isolation::check(&installation, findings).await?;
    }
    sources::check(&*installation.core, last_start, &mut alerts, findings).await?;
    platform::check(std::env::consts::OS, installation.core.config(), findings);
    projects::check(&*installation.core, process, findings).await?;
    for alert in alerts {
        // The alert about an upgraded Source only informs, so it is a warning.
        let level = if alert.why == UPGRADED { Level::Warning } else { Level::Problem };
        findings.add(&alert.why, level, alert.detail.english());
    }
    Ok(())
}
