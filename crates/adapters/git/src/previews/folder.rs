//! The folder in which one preview runs, and the removal of all that the preview leaves.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use concierge_ports::outbound::shell::Shell;
use concierge_ports::records::ids::TicketId;
use concierge_workdir::layout::{self, ANNEXES, PREVIEW_PREFIX};
use concierge_workdir::{blocking, remove};
use tokio::runtime::Handle;

use crate::port_ranges;

/// A server that is ending may still write files, so a removal that fails is tried again.
const REMOVAL_ATTEMPTS: usize = 20;
const REMOVAL_PAUSE: Duration = Duration::from_millis(500);

/// Dropping it ends the processes that are left in the folder and removes the folder, both in the background.
pub struct Folder {
    path: PathBuf,
    shell: Arc<dyn Shell>,
}

impl Folder {
    /// Each start has a new name, so it shares no file, process or sandbox with an earlier one that is still ending.
    pub fn new(root: &Path, id: &TicketId, shell: Arc<dyn Shell>) -> Self {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        Self { path: root.join(format!("{PREVIEW_PREFIX}{id}.{now:x}")), shell }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns a free port for the server. It lies outside the folder's own range, which the project's commands may use
    /// as they like.
    pub fn port(&self) -> u16 {
        port_ranges::first_port(&self.port_owner())
    }

    fn port_owner(&self) -> PathBuf {
        self.path.join("server")
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        port_ranges::release(&self.path);
        port_ranges::release(&self.port_owner());
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(discard(self.path.clone(), self.shell.clone()));
        }
    }
}

/// Removes in the background what an earlier engine's previews have left. Call it with the state directory's lock, and
/// before any preview starts.
pub fn discard_left_previews(state_dir: &Path, shell: Arc<dyn Shell>) {
    let root = layout::root(state_dir);
    let entries = [root.join(ANNEXES), root.clone()].into_iter().flat_map(fs::read_dir).flatten().flatten();
    let names: BTreeSet<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    for name in names.into_iter().filter(|name| name.starts_with(PREVIEW_PREFIX)) {
        drop(Folder { path: root.join(name), shell: shell.clone() });
    }
}

/// What cannot be removed is left to the next start of the engine.
async fn discard(directory: PathBuf, shell: Arc<dyn Shell>) {
    shell.end_leftovers(&directory.to_string_lossy()).await;
    for _ in 0..REMOVAL_ATTEMPTS {
        let directory = directory.clone();
        if blocking(move || remove::with_annex(&directory)).await.is_ok() {
            return;
        }
        tokio::time::sleep(REMOVAL_PAUSE).await;
    }
}
