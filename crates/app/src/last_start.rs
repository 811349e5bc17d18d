//! What the engine found when it last started, for `concierge doctor`. It is a file, because a wrong config opens no
//! database, and because each host has its own.

use std::path::Path;
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use crate::config::Reading;
use crate::whole_file;

const FILE: &str = "last-start.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LastStart {
    pub harness_version: Option<String>,
    pub config_errors: Vec<String>,
    pub config_warnings: Vec<String>,
    /// Only the names. The Harness's environment, where `tokenEnv` is looked up, is not the command line's.
    variables: Vec<String>,
}

impl LastStart {
    pub fn new(harness_version: Option<String>, reading: &Reading) -> Self {
        let filled = env::vars_os().filter(|(_, value)| !value.is_empty());
        Self {
            harness_version,
            config_errors: reading.errors.clone(),
            config_warnings: reading.warnings.clone(),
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
