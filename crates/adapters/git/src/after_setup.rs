//! What `setup` leaves in a clone: changes that are not the worker's, and caches for the next clone.

use concierge_ports::outbound::repositories::{RepositoryError, Trust};
use concierge_workdir::blocking;

use crate::caches;
use crate::sandboxed::Inside;

/// The functions with which a script has git pass over changes that are not the worker's.
pub const PASS_OVER: &str = concat!(include_str!("scripts/hide_change.sh"), include_str!("scripts/as_checked_out.sh"));
/// How many changed files a worker is told of.
const NAMED: usize = 20;

/// Has git pass over what is changed in the working copy now, until it changes again. Returns the first of those files.
pub async fn set_aside(inside: &Inside<'_>) -> Result<Vec<String>, RepositoryError> {
    let script = format!("most={NAMED}\n{PASS_OVER}{}", include_str!("scripts/hide_setup_changes.sh"));
    Ok(inside.script(&script).await?.lines().map(Into::into).collect())
}

/// Only from the project's own base. On any other commit, `setup` may have run what a worker wrote.
pub async fn hand_on_caches(inside: &Inside<'_>) {
    if inside.site.trust == Trust::Base {
        let (clone, project) = (inside.directory.clone(), inside.site.project.path.clone());
        // Without them, the next clone is only slower.
        blocking(move || caches::hand_on(&clone, &project)).await.ok();
    }
}
