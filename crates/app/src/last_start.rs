//! What the engine found when it last started, for `concierge doctor`. It is a file, because a wrong config opens no
//! database, and because each host has its own.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use concierge_dsh::Hello;
use concierge_ports::why::{self, Why};
use serde::{Deserialize, Serialize};

use crate::config::Reading;
use crate::whole_file;

const FILE: &str = "last-start.json";
/// The version that the tests run in.
pub const TESTED_HARNESS: &str = "0.2.1-rc.2";

/// Why nothing may run in a Harness that lacks these, if it lacks any.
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
    /// Only the names. The Harness's environment, where `tokenEnv` is looked up, is not the command line's.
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

    pub fn had_variable(&self, name: &str) -> bool {
        self.variables.iter().any(|had| had == name || cfg!(windows) && had.eq_ignore_ascii_case(name))
    }
}
