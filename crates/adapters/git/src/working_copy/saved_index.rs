//! A check tree's indexes as its last checkout left them.
//!
//! An index tells git which files are untouched, so that they keep their times and need not be read. But a check can
//! write the one in the tree, so a copy from before the check is kept in the annex. Without it, every file is written
//! again.

use std::fs;
use std::path::{Path, PathBuf};

use concierge_workdir::layout;

use super::layers::Layer;
use crate::borrowed;

/// Returns where the index of one of the tree's repositories is saved. An index holds only for the settings in the new
/// git directory, so they are part of its name.
pub fn path(tree: &Path, layer: &Layer, git_dir: &Path) -> PathBuf {
    let files = ["config", "info/attributes"].map(|name| fs::read(git_dir.join(name)).unwrap_or_default()).concat();
    let files = String::from_utf8_lossy(&files);
    // A sparse tree gets all files for some checks, which changes none of those that it has.
    let settings: Vec<_> =
        files.lines().filter(|line| !line.starts_with("\tsparsecheckout") && *line != "[core]").collect();
    layout::annex(tree).join("indexes").join(borrowed::key(&format!("{:?}", (&layer.path, settings))))
}

/// Moves the copies that `unpack.sh` has made out of the sandbox's reach. `paths` has one for each repository.
pub fn save(unpacked: &Path, paths: &[PathBuf]) {
    for (number, path) in paths.iter().enumerate() {
        let copy = unpacked.join(format!(".git/concierge-index-{number}"));
        fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::rename(copy, path)).ok();
    }
}
