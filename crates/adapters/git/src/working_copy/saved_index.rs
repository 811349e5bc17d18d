//! A check tree's indexes as its last checkout left them.
//!
//! An index tells git which files are untouched, which saves reading them all. But a check can write the one in the
//! tree, so a copy from before the check is kept in the annex. `unpack.sh` decides when one can be trusted. A copy
//! that is missing only costs time.

use std::fs;
use std::path::{Path, PathBuf};

use concierge_workdir::layout;

use super::layers::Layer;
use crate::borrowed;

/// Returns where the index of one of the tree's repositories is saved. An index holds only for the settings in the new
/// git directory, so they are part of its name.
pub fn path(tree: &Path, layer: &Layer, git_dir: &Path) -> PathBuf {
    let settings = fs::read_to_string(git_dir.join("config")).unwrap_or_default();
    layout::annex(tree).join("indexes").join(borrowed::key(&format!("{:?}", (&layer.path, settings))))
}

/// Moves the copies that `unpack.sh` has made out of the sandbox's reach. `paths` has one for each repository.
pub fn save(unpacked: &Path, paths: &[PathBuf]) {
    for (number, path) in paths.iter().enumerate() {
        let copy = unpacked.join(format!(".git/concierge-index-{number}"));
        fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::rename(copy, path)).ok();
    }
}
