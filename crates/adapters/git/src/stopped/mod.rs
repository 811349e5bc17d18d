//! A clone whose worker is stopped. The operator or their editor may run git there, outside any sandbox, so its hooks and
//! git settings are put away until the worker goes on.
//!
//! Our own sandboxed commands still need those settings, and may run a worker's code that writes new ones. So they are
//! brought back for each such command, and put away again after it.

mod git_dirs;
mod inert_config;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;
use std::{fs, io};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_workdir::{blocking, layout};

use crate::git::hooks;
use crate::git::{Git, failed};

/// It exists while the clone is stopped, where no worker can write. It holds the config that switches hooks off.
fn marker(clone: &Path) -> PathBuf {
    layout::annex(clone).join("stopped")
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many of our commands run in the clone. It is locked while the clone's settings are moved.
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
    // The operator's hooks for all repositories would run the clone's scripts. The folder of all clones is no repository.
    let outside = Git { directory: clone.parent().unwrap_or(&clone), limit: Duration::from_mins(1) };
    let switches = inert_config::switches(&hooks::configured(outside).await?);
    let stop = move || {
        let count = commands_in(&clone);
        let count = locked(&count);
        fs::create_dir_all(layout::annex(&clone))?;
        fs::write(marker(&clone), &switches)?;
        if *count == 0 { git_dirs::put_away(&clone, &switches) } else { Ok(()) }
    };
    blocking(stop).await.map_err(|error| failed(format!("its clone's git settings cannot be put away: {error}")))
}

pub async fn resume(clone: PathBuf) -> Result<(), RepositoryError> {
    let resume = move || {
        let count = commands_in(&clone);
        let _count = locked(&count);
        if !marker(&clone).exists() {
            return Ok(());
        }
        git_dirs::bring_back(&clone)?;
        fs::remove_file(marker(&clone))
    };
    blocking(resume).await.map_err(|error| failed(format!("its clone's git settings cannot be brought back: {error}")))
}

/// One of our commands in a working copy, for which that has its own settings.
pub struct Visit {
    clone: PathBuf,
    count: Arc<Mutex<usize>>,
    is_over: bool,
}

impl Visit {
    pub async fn begin(clone: &Path) -> Result<Self, RepositoryError> {
        let clone = clone.to_owned();
        let begin = move || {
            let visit = Self { count: commands_in(&clone), clone, is_over: false };
            let mut count = locked(&visit.count);
            *count += 1;
            // A copy of a stopped clone has no marker.
            if *count == 1 && (marker(&visit.clone).exists() || git_dirs::are_put_away(&visit.clone)) {
                git_dirs::bring_back(&visit.clone)?;
            }
            drop(count);
            Ok(visit)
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
            Ok(switches) if *count == 0 => git_dirs::put_away(&self.clone, &switches),
            _ => Ok(()),
        }
    }
}

impl Drop for Visit {
    /// The command was given up. The stop or the command that follows reports a failure that lasts.
    fn drop(&mut self) {
        self.leave().ok();
    }
}
