//! A project's check trees: working copies that no worker writes, and that keep their caches and the files of `keep`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, UNIX_EPOCH};
use std::{fs, io};

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError, Trust};
use concierge_ports::records::ticket::Permission;
use concierge_workdir::layout::CHECK_TREE_PREFIX;
use concierge_workdir::{blocking, layout, remove};
use tokio::sync::Notify;

use crate::borrowed;
use crate::git::{Git, failed};
use crate::sandboxed::{Inside, quoted};
use crate::source_repository::Source;
use crate::working_copy::{self, Start};

#[derive(Default)]
pub struct Trees {
    taken: Mutex<BTreeSet<PathBuf>>,
    freed: Notify,
}

/// The sole use of one of a project's trees.
pub struct Turn<'a> {
    trees: &'a Trees,
    pub name: PathBuf,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.trees.taken.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.name);
        self.trees.freed.notify_waiters();
    }
}

impl Trees {
    /// Takes the first that is free, which is the warmest.
    pub async fn take(&self, root: &Path, site: CloneSite<'_>) -> Turn<'_> {
        let project = site.checkout.project.to_lowercase();
        loop {
            let freed = self.freed.notified();
            let mut names =
                (1..=site.project.checks_at_once()).map(|at| root.join(format!("{CHECK_TREE_PREFIX}{project}.{at}")));
            let found =
                names.find(|name| self.taken.lock().unwrap_or_else(PoisonError::into_inner).insert(name.clone()));
            match found {
                Some(name) => return Turn { trees: self, name },
                None => freed.await,
            }
        }
    }
}

impl Turn<'_> {
    /// What one commit has built must not run for another that may reach more.
    pub fn directory(&self, site: CloneSite<'_>) -> PathBuf {
        match (site.permission, site.trust) {
            (Permission::DangerFullAccess, _) => self.name.with_added_extension("unconfined"),
            (_, Trust::Outside) => self.name.with_added_extension("outside"),
            (_, Trust::Granted) => self.name.with_added_extension("granted"),
            (_, Trust::Base | Trust::Operator) => self.name.clone(),
        }
    }
}

/// It is there only while the tree is known to be whole: from the end of one `setup` until the next change. A crash
/// in between may leave half an installation, which no later `setup` would mend.
fn seal(tree: &Path) -> PathBuf {
    layout::annex(tree).join("whole")
}

fn recipe(site: CloneSite<'_>) -> String {
    // Tickets with grants of their own share one tree, and nothing in it.
    let owner = (site.trust == Trust::Granted).then_some(site.ticket);
    borrowed::key(&format!("{:?}", (&site.project.path, &site.project.setup, &site.project.copy, owner)))
}

pub fn set_up(tree: &Inside<'_>) -> Result<(), RepositoryError> {
    fs::write(seal(&tree.directory), recipe(tree.site)).map_err(failed)
}

/// Gives the tree the files of that commit. Returns whether it has kept its caches and the files of `keep`.
pub async fn reset(tree: &Inside<'_>, commit: &str, may_keep: bool) -> Result<bool, RepositoryError> {
    let seal = seal(&tree.directory);
    let is_whole = fs::read_to_string(&seal).is_ok_and(|sealed| sealed == recipe(tree.site));
    if is_whole {
        if !tree.site.project.keep.is_empty() {
            next_second(&seal).await;
        }
        fs::remove_file(&seal).map_err(failed)?;
        if may_keep && working_copy::renew(tree, &Start::at(commit)).await.is_ok() {
            return Ok(true);
        }
    }
    discard(&tree.directory).await.map_err(failed)?;
    working_copy::make(tree, &Start::at(commit)).await.map(|()| false)
}

/// A sparse tree gets all files if the Ticket has changed one that it leaves out, or the check would not see that.
pub async fn widen(tree: &Inside<'_>, commit: &str) -> Result<(), RepositoryError> {
    let checkout = tree.site.checkout;
    let own = checkout.claim.as_ref().map(|claim| &claim.commit).or(checkout.result.as_ref().map(|it| &it.commit));
    let Some((own, base)) = own.zip(checkout.base.as_ref()) else { return Ok(()) };
    if Source::open(Git::of(tree.site)).await?.sparse_patterns().is_none() {
        return Ok(());
    }
    let variables = format!("own={} base={}\n", quoted(own), quoted(&base.commit));
    if tree.script(&(variables + include_str!("../scripts/beyond_sparse.sh"))).await?.is_empty() {
        return Ok(());
    }
    working_copy::renew(tree, &Start { is_whole: true, ..Start::at(commit) }).await
}

/// Python, for one, takes a file of the same size from the same second for unchanged.
async fn next_second(seal: &Path) {
    let Ok(sealed_at) = seal.metadata().and_then(|file| file.modified()) else { return };
    let fraction = Duration::from_nanos(sealed_at.duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos().into());
    // A file's time lags behind the clock by a tick.
    let rest = Duration::from_millis(1_020) - fraction;
    tokio::time::sleep(rest.saturating_sub(sealed_at.elapsed().unwrap_or_default())).await;
}

/// It is moved away first, since the removal goes on even if this check is given up and the next begins.
pub async fn discard(directory: &Path) -> io::Result<()> {
    if fs::symlink_metadata(directory).is_err() {
        return Ok(());
    }
    let away = tempfile::Builder::new().prefix(layout::CLONING).tempdir_in(directory.with_file_name(""))?.keep();
    fs::rename(directory, away.join("old"))?;
    // What cannot be removed now is left to `concierge gc`.
    blocking(move || remove::whole(&away)).await.or(Ok(()))
}
