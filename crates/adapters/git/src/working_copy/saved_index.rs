//! A check tree's indexes as its last checkout left them.
//!
//! An index tells git which files are untouched, which saves reading them all. But a check can write the one in the
//! tree, so a copy from before the check is kept in the annex. A copy that is missing only costs time.

use std::fs;
use std::path::{Path, PathBuf};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_workdir::{layout, remove};

use super::layers::Layer;
use crate::borrowed;
use crate::git::failed;

/// The files of a git directory that decide what a checkout writes.
const SETTINGS: [&str; 3] = ["config", "info/attributes", "info/sparse-checkout"];

fn folder(tree: &Path) -> PathBuf {
    layout::annex(tree).join("indexes")
}

/// Returns where the index of one of the tree's repositories is saved. An index holds only for the settings in the new
/// git directory, so they are part of its name.
pub fn path(tree: &Path, layer: &Layer, git_dir: &Path) -> PathBuf {
    let settings = SETTINGS.map(|name| fs::read(git_dir.join(name)).unwrap_or_default());
    folder(tree).join(borrowed::key(&format!("{:?}", (&layer.path, settings))))
}

/// Moves the copies that `unpack.sh` has made out of the sandbox's reach. `paths` has one for each repository.
pub fn save(unpacked: &Path, paths: &[PathBuf]) {
    for (number, path) in paths.iter().enumerate() {
        let copy = unpacked.join(format!(".git/concierge-index-{number}"));
        fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::rename(copy, path)).ok();
    }
}

/// Call it before other commits are checked out in the tree. The saved indexes would not list their files for removal.
pub fn forget(tree: &Path) -> Result<(), RepositoryError> {
    remove::if_present(&folder(tree)).map_err(failed)
}
