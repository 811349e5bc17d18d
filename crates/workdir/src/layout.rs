//! The names under `<stateDir>/agent`. Directories from earlier versions have them too, so none may change.

use std::path::{Path, PathBuf};

/// The folder in the root that holds every directory's annex.
pub const ANNEXES: &str = ".borrowed";
/// How the name of a check tree begins. Check trees lie in the root, beside the Tickets' directories.
pub const CHECK_TREE_PREFIX: &str = "check.";
/// How the name of the copy begins in which a preview runs. These copies lie in the root too.
pub const PREVIEW_PREFIX: &str = "preview.";

/// How the name of a clone begins while it is being made or removed.
pub const CLONING: &str = ".cloning-";
/// How the name of a folder begins that receives files from a clone.
pub const COLLECTING: &str = ".collecting-";
/// How the name of a copy begins while it is being made.
pub const COPYING: &str = ".copying-";
/// How the names of all temporary folders begin. A crash may leave one in the root.
pub const PARTIAL_PREFIXES: [&str; 3] = [CLONING, COLLECTING, COPYING];

/// Returns the folder that holds all working directories.
pub fn root(state_dir: &Path) -> PathBuf {
    state_dir.join("agent")
}

/// Returns the annex of a working directory: a folder outside it that is removed together with it. The annex holds a
/// clone's borrowed history, the logs of its checks and its worker's home. The worker can write only that home.
pub fn annex(directory: &Path) -> PathBuf {
    directory.with_file_name(ANNEXES).join(directory.file_name().unwrap_or_default())
}
