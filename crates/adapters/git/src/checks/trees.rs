//! A project's check trees: working copies that no worker writes, and that keep their caches and the files of `keep`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, UNIX_EPOCH};
use std::{fs, io};

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError, Trust};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::ticket::Permission;
use concierge_workdir::layout::CHECK_TREE_PREFIX;
use concierge_workdir::{blocking, layout, remove};
use tokio::sync::Notify;

use crate::borrowed;
use crate::git::{Git, failed};
use crate::sandboxed::{SandboxedCopy, quoted};
use crate::source_repository::SourceRepository;
use crate::working_copy::{self, Start};

#[derive(Default)]
pub struct Trees {
    taken: Mutex<BTreeSet<PathBuf>>,
    freed: Notify,
}

/// The exclusive use of one of a project's check trees, until this is dropped.
pub struct TreeGuard<'a> {
    trees: &'a Trees,
    pub name: PathBuf,
}

impl Drop for TreeGuard<'_> {
    fn drop(&mut self) {
        self.trees.taken.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.name);
        self.trees.freed.notify_waiters();
    }
}

impl Trees {
    /// Waits for a free tree and takes it. It prefers the lowest number, whose caches are the freshest.
    pub async fn acquire(&self, root: &Path, site: CloneSite<'_>) -> TreeGuard<'_> {
        let project = site.checkout.project.to_lowercase();
        loop {
            let freed = self.freed.notified();
            let mut names =
                (1..=site.project.checks_at_once()).map(|at| root.join(format!("{CHECK_TREE_PREFIX}{project}.{at}")));
            let found =
                names.find(|name| self.taken.lock().unwrap_or_else(PoisonError::into_inner).insert(name.clone()));
            match found {
                Some(name) => return TreeGuard { trees: self, name },
                None => freed.await,
            }
        }
    }
}

impl TreeGuard<'_> {
    /// Returns the tree's directory for this site. Each level of trust has its own, so that build outputs from less
    /// trusted code never run with more access.
    pub fn directory(&self, site: CloneSite<'_>) -> PathBuf {
        match (site.permission, site.trust) {
            (Permission::DangerFullAccess, _) => self.name.with_added_extension("unconfined"),
            (_, Trust::Outside) => self.name.with_added_extension("outside"),
            (_, Trust::Granted) => self.name.with_added_extension("granted"),
            (_, Trust::Base | Trust::Operator) => self.name.clone(),
        }
    }
}

/// Returns the path of a marker file that exists only while the tree is known to be intact: from the end of one `setup`
/// until the next change. A crash in between may leave half an installation, which no later `setup` would repair.
fn intact_marker(tree: &Path) -> PathBuf {
    layout::annex(tree).join("whole")
}

fn setup_fingerprint(site: CloneSite<'_>) -> String {
    // Tickets with grants of their own use the same directory, but each must start with it empty.
    let owner = (site.trust == Trust::Granted).then_some(site.ticket);
    borrowed::key(&format!("{:?}", (&site.project.path, &site.project.setup, &site.project.copy, owner)))
}

pub fn mark_intact(tree: &SandboxedCopy<'_>) -> Result<(), RepositoryError> {
    fs::write(intact_marker(&tree.directory), setup_fingerprint(tree.site)).map_err(failed)
}

/// Checks out the commit in the tree. Returns whether the tree has kept its caches and the files of `keep`.
pub async fn reset(tree: &SandboxedCopy<'_>, commit: &CommitId, may_keep: bool) -> Result<bool, RepositoryError> {
    let marker = intact_marker(&tree.directory);
    let is_intact = fs::read_to_string(&marker).is_ok_and(|fingerprint| fingerprint == setup_fingerprint(tree.site));
    if is_intact {
        if !tree.site.project.keep.is_empty() {
            wait_for_next_second(&marker).await;
        }
        fs::remove_file(&marker).map_err(failed)?;
        if may_keep && working_copy::renew(tree, &Start::at(commit)).await.is_ok() {
            return Ok(true);
        }
    }
    discard(&tree.directory).await.map_err(failed)?;
    working_copy::make(tree, &Start::at(commit)).await.map(|()| false)
}

/// Gives a sparse tree all files if the Ticket has changed a file outside the sparse patterns. The check would
/// otherwise miss that change.
pub async fn fill_sparse_tree(tree: &SandboxedCopy<'_>, commit: &CommitId) -> Result<(), RepositoryError> {
    let checkout = tree.site.checkout;
    let own = tree.site.claim.or(checkout.result.as_ref().map(|it| &it.commit));
    let Some((own, base)) = own.zip(checkout.base.as_ref()) else { return Ok(()) };
    if SourceRepository::open(Git::of(tree.site)).await?.sparse_patterns().is_none() {
        return Ok(());
    }
    let variables = format!("own={} base={}\n", quoted(own), quoted(&base.commit));
    if tree.script(&(variables + include_str!("../scripts/beyond_sparse.sh"))).await?.is_empty() {
        return Ok(());
    }
    working_copy::renew(tree, &Start { is_whole: true, ..Start::at(commit) }).await
}

/// Waits until the second in which the marker was written is over. Some tools, such as Python, treat a file as
/// unchanged if it has the same size and the same time in seconds.
async fn wait_for_next_second(marker: &Path) {
    let Ok(marked_at) = marker.metadata().and_then(|file| file.modified()) else { return };
    let fraction = Duration::from_nanos(marked_at.duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos().into());
    // The extra 20 ms are needed because file times lag behind the clock by a tick.
    let rest = Duration::from_millis(1_020) - fraction;
    tokio::time::sleep(rest.saturating_sub(marked_at.elapsed().unwrap_or_default())).await;
}

/// Removes a tree. The tree is renamed first, because the removal continues even if this check is abandoned and the
/// next one begins.
pub async fn discard(directory: &Path) -> io::Result<()> {
    if fs::symlink_metadata(directory).is_err() {
        return Ok(());
    }
    let trash = tempfile::Builder::new().prefix(layout::CLONING).tempdir_in(directory.with_file_name(""))?.keep();
    fs::rename(directory, trash.join("old"))?;
    // What cannot be removed now is left to `concierge gc`.
    blocking(move || remove::whole(&trash)).await.or(Ok(()))
}
