//! What the engine found when it last started, for `concierge doctor`. It is a file, because a wrong config opens no
//! database, and because each host has its own.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use concierge_cli::ports::StartReport;
use concierge_dsh::Hello;
use concierge_ports::why::{self, Why};
use serde::{Deserialize, Serialize};

use crate::config::Reading;
use crate::{patch_files, whole_file};

const FILE: &str = "last-start.json";
/// The version that the tests run in.
pub const TESTED_HARNESS: &str = "0.2.1-rc.2";

/// Why nothing may run in the Harness, if it lacks anything that the shim needs.
pub fn unfit_harness(missing: &[String]) -> Option<Why> {
    (!missing.is_empty()).then(|| why::harness_lacks(missing.join(", "), TESTED_HARNESS))
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LastStart {
    pub harness_version: Option<String>,
    pub dsh_home: Option<PathBuf>,
    pub patch_file: Option<PathBuf>,
    pub missing_from_harness: Vec<String>,
    pub config_errors: Vec<String>,
    pub config_warnings: Vec<String>,
    /// The names of the Harness's variables. `tokenEnv` is looked up in that environment, and not in the command
    /// line's.
    variables: Vec<String>,
}

impl LastStart {
    pub fn new(hello: &Hello, reading: &Reading) -> Self {
        let filled = env::vars_os().filter(|(_, value)| !value.is_empty());
        Self {
            harness_version: hello.harness_version.clone(),
            dsh_home: Some(hello.dsh_home.clone()),
            patch_file: hello.patch_file.clone(),
            missing_from_harness: hello.missing.clone(),
            config_errors: reading.errors.iter().map(Why::english).collect(),
            config_warnings: reading.warnings.iter().map(Why::english).collect(),
            variables: filled.filter_map(|(name, _)| name.into_string().ok()).collect(),
        }
    }

    pub fn save(&self, state_dir: &Path) -> io::Result<()> {
        whole_file::write(&state_dir.join(FILE), &serde_json::to_string_pretty(self)?, 0o600)
    }

    pub fn load(state_dir: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(state_dir.join(FILE)).ok()?).ok()
    }

    /// Reads the config's files anew.
    pub fn into_report(self) -> StartReport {
        let mistakes = patch_files::mistakes(&config_files(self.dsh_home.as_deref(), self.patch_file.as_ref()));
        StartReport {
            harness_version: self.harness_version,
            harness_problem: unfit_harness(&self.missing_from_harness).map(|why| why.english()),
            config_errors: self.config_errors,
            config_warnings: self.config_warnings,
            file_mistakes: mistakes.into_iter().map(|mistake| mistake.what.english()).collect(),
            variables: self.variables,
        }
    }
}

/// The files that may hold our config. Another profile's file counts if it mentions us, since a Harness that cannot
/// parse it never starts the plugin.
fn config_files(dsh_home: Option<&Path>, own: Option<&PathBuf>) -> Vec<PathBuf> {
    let Some(home) = dsh_home else { return Vec::new() };
    let profiles = fs::read_dir(home.join("profiles")).into_iter().flatten().flatten();
    let mentions_us = |file: &PathBuf| fs::read_to_string(file).is_ok_and(|text| text.contains("concierge"));
    let others = profiles.map(|profile| profile.path().join(patch_files::NAME)).filter(mentions_us);
    let others = others.filter(|file| Some(file) != own);
    own.cloned().into_iter().chain([home.join(patch_files::NAME)]).chain(others).collect()
}
