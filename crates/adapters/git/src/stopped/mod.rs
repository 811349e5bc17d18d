//! A clone whose worker is stopped. The operator or their editor may run git there, outside any sandbox, so its hooks
//! and git settings are disabled until the worker resumes.
//!
//! Our own sandboxed commands still need those settings, and may run a worker's code that writes new ones. So the
//! settings are restored for each such command, and disabled again after it.

mod git_dirs;
mod inert_config;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;
use std::{fs, io};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::why;
use concierge_workdir::{blocking, layout};

use crate::git::hooks;
use crate::git::{Git, failed};

/// Returns the path of a file that exists while the clone is stopped. It lies in the annex, where no worker can write,
/// and holds the config that switches hooks off.
fn marker(clone: &Path) -> PathBuf {
    layout::annex(clone).join("stopped")
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the count of our commands that are running in the clone. Hold its lock while disabling or restoring the
/// clone's settings.
fn commands_in(clone: &Path) -> Arc<Mutex<usize>> {
    static ALL: Mutex<BTreeMap<PathBuf, Weak<Mutex<usize>>>> = Mutex::new(BTreeMap::new());
    let mut all = locked(&ALL);
    all.retain(|_, count| count.strong_count() > 0);
    let count = all.get(clone).and_then(Weak::upgrade).unwrap_or_default();
    all.insert(clone.into(), Arc::downgrade(&count));
    count
}

pub async fn stop(clone: PathBuf) -> Result<(), RepositoryError> {
    if !clone.is_dir() {
        return Ok(());
    }
    // The operator's global hooks could run the clone's scripts. They are listed from the folder above the clone, which
    // is not a repository.
    let outside = Git { directory: clone.parent().unwrap_or(&clone), limit: Duration::from_mins(1) };
    let hook_overrides = inert_config::hook_overrides(&hooks::configured(outside).await?);
    let stop = move || {
        let count = commands_in(&clone);
        let count = locked(&count);
        fs::create_dir_all(layout::annex(&clone))?;
        fs::write(marker(&clone), &hook_overrides)?;
        if *count == 0 { git_dirs::disable(&clone, &hook_overrides) } else { Ok(()) }
    };
    blocking(stop).await.map_err(|error| failed(why::clone_not_stopped(error)))
}

pub async fn resume(clone: PathBuf) -> Result<(), RepositoryError> {
    let resume = move || {
        let count = commands_in(&clone);
        let _count = locked(&count);
        if !marker(&clone).exists() {
            return Ok(());
        }
        git_dirs::restore(&clone)?;
        fs::remove_file(marker(&clone))
    };
    blocking(resume).await.map_err(|error| failed(why::clone_not_resumed(error)))
}

/// Keeps a working copy's own git settings active while one of our commands runs in it.
pub struct SettingsGuard {
    clone: PathBuf,
    count: Arc<Mutex<usize>>,
    is_over: bool,
}

impl SettingsGuard {
    pub async fn begin(clone: &Path) -> Result<Self, RepositoryError> {
        let clone = clone.to_owned();
        let begin = move || {
            let guard = Self { count: commands_in(&clone), clone, is_over: false };
            let mut count = locked(&guard.count);
            *count += 1;
            // A copy of a stopped clone has disabled settings, but no marker.
            if *count == 1 && (marker(&guard.clone).exists() || git_dirs::are_disabled(&guard.clone)) {
                git_dirs::restore(&guard.clone)?;
            }
            drop(count);
            Ok(guard)
        };
        blocking(begin).await.map_err(failed)
    }

    pub async fn end(mut self) -> Result<(), RepositoryError> {
        blocking(move || self.leave()).await.map_err(failed)
    }

    fn leave(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.is_over, true) {
            return Ok(());
        }
        let mut count = locked(&self.count);
        *count -= 1;
        match fs::read_to_string(marker(&self.clone)) {
            Ok(hook_overrides) if *count == 0 => git_dirs::disable(&self.clone, &hook_overrides),
            _ => Ok(()),
        }
    }
}

impl Drop for SettingsGuard {
    /// Runs if the command was abandoned. An error is ignored here, since the next stop or command reports one that
    /// persists.
    fn drop(&mut self) {
        self.leave().ok();
    }
}
