//! What `setup` leaves in a clone: changes that are not the worker's, and caches for the next clone.

use concierge_ports::outbound::repositories::{RepositoryError, Trust};
use concierge_workdir::blocking;

use crate::caches;
use crate::sandboxed::SandboxedCopy;

/// The shell functions with which a script hides from git the changes that are not the worker's.
pub const HIDE_CHANGE: &str =
    concat!(include_str!("scripts/hide_change.sh"), include_str!("scripts/as_checked_out.sh"));
/// How many of the changed files are named to the worker.
const MAX_NAMED: usize = 20;

/// Hides the working copy's present changes from git, until those files change again. Returns the first of the files.
pub async fn hide_changes(sandbox: &SandboxedCopy<'_>) -> Result<Vec<String>, RepositoryError> {
    let script = format!("most={MAX_NAMED}\n{HIDE_CHANGE}{}", include_str!("scripts/hide_setup_changes.sh"));
    Ok(sandbox.script(&script).await?.lines().map(Into::into).collect())
}

/// Saves the clone's caches for the project's next clone, but only if it is at the project's own base. On any other
/// commit, `setup` may have run code that a worker wrote.
pub async fn save_cache_seed(sandbox: &SandboxedCopy<'_>) {
    if sandbox.site.trust == Trust::Base {
        let clone = sandbox.directory.clone();
        let project = sandbox.site.project.path.clone();
        // A failure is ignored, since without saved caches the next clone is only slower.
        blocking(move || caches::save_seed(&clone, &project)).await.ok();
    }
}
