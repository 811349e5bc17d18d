//! The Harness and the config, as the engine last found them.

use std::fs;
use std::path::{Path, PathBuf};

use concierge_ports::records::installation::Alert;

use super::{Findings, Level};
use crate::last_start::{LastStart, TESTED_HARNESS as TESTED, unfit_harness};
use crate::patch_files;

pub fn check_start(last_start: Option<&LastStart>, findings: &mut Findings) {
    let Some(LastStart {
        harness_version,
        dsh_home,
        patch_file,
        missing_from_harness,
        config_errors,
        config_warnings,
        ..
    }) = last_start
    else {
        let advice = format!(
            "no Harness has started the plugin here, so the config, the preset and the sandbox are unchecked. Install \
             it in DeepSeek Harness {TESTED}, start that, and look for `dsh-concierge:` on its console"
        );
        return findings.add("harness", Level::Warning, advice);
    };
    if let Some(problem) = unfit_harness(missing_from_harness) {
        return findings.add("harness", Level::Problem, problem.english());
    }
    match harness_version.as_deref().unwrap_or("an unknown version") {
        TESTED => findings.add("harness", Level::Ok, TESTED),
        other => {
            let advice = format!("{other} is untried. If Sessions or tools misbehave, use DeepSeek Harness {TESTED}");
            findings.add("harness", Level::Warning, advice);
        }
    }
    let mistakes = patch_files::mistakes(&config_files(dsh_home.as_deref(), patch_file.as_ref()));
    for mistake in &mistakes {
        findings.add("config", Level::Problem, mistake.what.english());
    }
    if config_errors.is_empty() && config_warnings.is_empty() && mistakes.is_empty() {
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

/// Another profile's counts if it speaks of us, since a Harness that cannot read it never gets to start the plugin.
fn config_files(dsh_home: Option<&Path>, own: Option<&PathBuf>) -> Vec<PathBuf> {
    let Some(home) = dsh_home else { return Vec::new() };
    let profiles = fs::read_dir(home.join("profiles")).into_iter().flatten().flatten();
    let speaks_of_us = |file: &PathBuf| fs::read_to_string(file).is_ok_and(|text| text.contains("concierge"));
    let others = profiles.map(|profile| profile.path().join(patch_files::NAME)).filter(speaks_of_us);
    let others = others.filter(|file| Some(file) != own);
    own.cloned().into_iter().chain([home.join(patch_files::NAME)]).chain(others).collect()
}

/// The shim tries both at each start, and a failure is an alert that says how to mend it.
pub fn check_conditions(alerts: &[Alert], findings: &mut Findings) {
    for name in ["preset", "sandbox"].into_iter().filter(|name| alerts.iter().all(|alert| alert.why != *name)) {
        findings.add(name, Level::Ok, "the engine has seen nothing wrong");
    }
}
