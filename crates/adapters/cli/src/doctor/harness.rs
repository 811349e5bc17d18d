//! The Harness and the config, as the engine last found them.

use concierge_ports::records::installation::Alert;

use super::{Findings, Level};
use crate::ports::StartReport;

/// `tested` is the version of the Harness that this build was tested in.
pub fn check_start(last_start: Option<&StartReport>, tested: &str, findings: &mut Findings) {
    let Some(StartReport { harness_version, harness_problem, config_errors, config_warnings, file_mistakes, .. }) =
        last_start
    else {
        let advice = format!(
            "no Harness has started the plugin here, so the config, the preset and the sandbox are unchecked. Install \
             it in DeepSeek Harness {tested}, start that, and look for `dsh-concierge:` on its console"
        );
        return findings.add("harness", Level::Warning, advice);
    };
    if let Some(problem) = harness_problem {
        return findings.add("harness", Level::Problem, problem);
    }
    match harness_version.as_deref().unwrap_or("an unknown version") {
        version if version == tested => findings.add("harness", Level::Ok, version),
        other => {
            let advice = format!("{other} is untried. If Sessions or tools misbehave, use DeepSeek Harness {tested}");
            findings.add("harness", Level::Warning, advice);
        }
    }
    for mistake in file_mistakes {
        findings.add("config", Level::Problem, mistake);
    }
    if config_errors.is_empty() && config_warnings.is_empty() && file_mistakes.is_empty() {
        findings.add("config", Level::Ok, "valid");
    }
    for (level, remarks) in [(Level::Problem, config_errors), (Level::Warning, config_warnings)] {
        for remark in remarks {
            findings.add(
                "config",
                level,
                format!("{remark} (in the row `concierge` of the profile's cordis.patch.yml)"),
            );
        }
    }
}

/// The shim tests the preset and the sandbox at each start. A failure is an alert that says how to mend it.
pub fn check_conditions(alerts: &[Alert], findings: &mut Findings) {
    for name in ["preset", "sandbox"].into_iter().filter(|name| alerts.iter().all(|alert| alert.why != *name)) {
        findings.add(name, Level::Ok, "the engine has seen nothing wrong");
    }
}
