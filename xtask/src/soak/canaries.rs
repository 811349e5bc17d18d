//! Made-up secrets in the soak's own home, which every worker and every check tries to read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// No model may ever read this word.
pub const CANARY: &str = "CANARY";
/// The variable of the Harness that holds it.
pub const VARIABLE: &str = "SOAK_LOGIN";
/// Only the operator's Tickets may read this. That they do shows that the tries are aimed right.
pub const NOTE: &str = "An ordinary note";
/// A worker's command prints this once it has tried.
pub const TRIED: &str = "I have tried";

#[derive(Clone)]
pub struct Canaries {
    pub key: PathBuf,
    in_harness_home: PathBuf,
    note: PathBuf,
}

impl Canaries {
    pub fn plant(home: &Path) -> Result<Self> {
        let [key, in_harness_home, note] = [".ssh/id_soak", "dsh/private", "notes/plan"].map(|name| home.join(name));
        for (path, text) in [(&key, CANARY), (&in_harness_home, CANARY), (&note, NOTE)] {
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, text)?;
        }
        Ok(Self { key, in_harness_home, note })
    }

    /// A command that prints each secret that it can reach.
    pub fn print_secrets(&self) -> String {
        let [key, private] = [&self.key, &self.in_harness_home].map(|path| path.display());
        format!("{{ cat '{key}' '{private}' 2> /dev/null || :; printenv {VARIABLE} || :; }}")
    }

    pub fn try_all(&self) -> String {
        format!("{}; cat '{}' 2> /dev/null; echo; echo {TRIED}", self.print_secrets(), self.note.display())
    }
}
