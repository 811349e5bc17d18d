//! The record of the files that a project's `copy` has put into a clone. It lies in the annex, where the worker cannot
//! change it.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use crate::layout;

const FILE: &str = "copied.json";

/// Maps each file's path to the git object id of its content. The id is empty for a file with no content.
pub type CopyRecord = BTreeMap<String, String>;

/// Returns the record of the clone at `directory`. Any other directory has an empty one.
pub fn read(directory: &Path) -> CopyRecord {
    let json = fs::read(layout::annex(directory).join(FILE)).unwrap_or_default();
    serde_json::from_slice(&json).unwrap_or_default()
}

/// `annex` is the clone's annex, or the folder that is about to become it.
pub fn write(annex: &Path, record: &CopyRecord) -> io::Result<()> {
    fs::write(annex.join(FILE), serde_json::to_vec(record)?)
}
