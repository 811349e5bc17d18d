//! Each enabled Source's token.

use concierge_ports::inbound::commands::Commands;
use concierge_ports::inbound::views::sources::SourceView;
use concierge_ports::records::installation::Alert;
use concierge_ports::records::source::{CommonConfig, problem_alert};
use serde::Deserialize;

use super::{Findings, Level};
use crate::ports::StartReport;

/// Removes the alerts about the Sources that it checks from `alerts`, since those can be a watchdog period out of date.
pub async fn check(
    core: &dyn Commands,
    last_start: Option<&StartReport>,
    alerts: &mut Vec<Alert>,
    findings: &mut Findings,
) -> anyhow::Result<()> {
    for source in core.list_sources().await?.into_iter().filter(|source| source.enabled) {
        let (id, config) = (&source.id, CommonConfig::deserialize(&source.config).unwrap_or_default());
        let alert = alerts.extract_if(.., |alert| alert.id == problem_alert(id)).next();
        let problem = match config.token_env.as_ref().filter(|_| config.token_file.is_none()) {
            Some(name) if last_start.is_some_and(|start| !had_variable(start, name)) => {
                Some(format!("{name} is not set where the Harness runs. Set it there and restart the Harness"))
            }
            Some(_) => alert.map(|alert| alert.detail.english()),
            // With several hosts, the alert may be about the leader's copy of the file.
            None if core.list_hosts().await?.len() > 1 => {
                core.show_source(id).await?.problem.or(alert.map(|alert| alert.detail.english()))
            }
            None => core.show_source(id).await?.problem,
        };
        let (level, detail) = match problem {
            Some(problem) => (Level::Problem, format!("{problem}. `concierge source add --id {id} …` replaces it")),
            None => judge_usable(&source, &config),
        };
        findings.add(&format!("source {id}"), level, detail);
    }
    Ok(())
}

fn judge_usable(source: &SourceView, config: &CommonConfig) -> (Level, String) {
    // Only the Source's server can tell that a token is wrong or has expired.
    if let Some(health) = source.health.as_ref().filter(|health| health.failures > 0) {
        return (Level::Warning, format!("its last poll failed: {}", health.detail));
    }
    match (&config.token_file, &config.token_env) {
        (Some(path), _) if is_shared(path) => {
            (Level::Warning, format!("other users may read its token. Run chmod 600 {path}"))
        }
        (Some(path), _) => (Level::Ok, format!("its token is in {path}")),
        (None, Some(name)) => (Level::Ok, format!("its token is in the variable {name}")),
        (None, None) => (Level::Warning, "anyone may post to it. Add it again with --token-file to close it".into()),
    }
}

fn had_variable(start: &StartReport, name: &str) -> bool {
    start.variables.iter().any(|had| had == name || cfg!(windows) && had.eq_ignore_ascii_case(name))
}

/// Whether users other than its owner may read the file. Windows has no such bits.
#[cfg_attr(not(unix), expect(unused_variables))]
fn is_shared(path: &str) -> bool {
    #[cfg(unix)]
    return std::fs::metadata(path).is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o044 != 0);
    #[cfg(not(unix))]
    false
}
