//! A temporary folder beside the working copies, in which a new working copy is assembled.

use std::fs;
use std::path::{Path, PathBuf};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_workdir::{layout, remove};
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::git::failed;

/// The folder is removed when this is dropped, unless it has been renamed.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn beside(directory: &Path, prefix: &str) -> Result<Self, RepositoryError> {
        let folder = directory.with_file_name("");
        fs::create_dir_all(&folder).map_err(failed)?;
        Ok(Self(tempfile::Builder::new().prefix(prefix).tempdir_in(folder).map_err(failed)?.keep()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    /// A cancelled clone may be large, and other tasks must not wait for its removal.
    fn drop(&mut self) {
        // What cannot be removed now is left to `concierge gc`.
        let remove = || drop(remove::whole(&self.0));
        let has_other_threads = Handle::try_current().is_ok_and(|it| it.runtime_flavor() == RuntimeFlavor::MultiThread);
        if has_other_threads && self.0.exists() { tokio::task::block_in_place(remove) } else { remove() }
    }
}

/// Removes in the background the temporary folders that a killed engine has left. Call it with the state directory's
/// lock, and before any work starts.
pub fn discard_left_scratch(state_dir: &Path) {
    let is_scratch = |entry: &fs::DirEntry| {
        layout::PARTIAL_PREFIXES.iter().any(|prefix| entry.file_name().to_string_lossy().starts_with(prefix))
    };
    let entries = fs::read_dir(layout::root(state_dir)).into_iter().flatten().flatten();
    let left: Vec<_> = entries.filter(is_scratch).map(|entry| entry.path()).collect();
    std::thread::spawn(move || {
        for folder in left {
            // What cannot be removed now is left to the next start.
            remove::whole(&folder).ok();
        }
    });
}
