//! Package and compiler caches inside a clone's `.git`, where the sandbox lets a worker write and git does not look.
//!
//! A clone starts from the project's seed: the caches that `setup` has filled on the project's base. It shares the
//! seed's downloads read-only and has its own copy of the rest, so no Ticket can corrupt another's.

use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;
use std::{env, fs, io};

use concierge_ports::outbound::shell::Environment;
use concierge_workdir::{copy, layout, usage};

use crate::{borrowed, downloads};

/// The folder for our own files in a clone, relative to the clone.
pub const FOLDER: &str = ".git/concierge";
const CARGO: &str = "cargo";
const VARIABLES: [(&str, &str); 12] = [
    ("CARGO_HOME", CARGO),
    ("npm_config_cache", "npm"),
    ("pnpm_config_store_dir", "pnpm"),
    ("YARN_CACHE_FOLDER", "yarn"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("GOMODCACHE", "go-mod"),
    ("GOCACHE", "go-build"),
    ("GRADLE_USER_HOME", "gradle"),
    ("CCACHE_DIR", "ccache"),
    ("SCCACHE_DIR", "sccache"),
    ("PRE_COMMIT_HOME", "pre-commit"),
];
/// This cache holds absolute paths to its own folders, so a copy of it would not work in another clone.
const NOT_SEEDED: &str = "pre-commit";
/// An empty file in each seed. Its time says when the seed was created.
const CREATED_MARKER: &str = "since";
/// The age at which a seed is discarded and filled afresh, since caches only grow.
const SEED_LIFE: Duration = Duration::from_hours(14 * 24);

/// Keeps a seed from being replaced while it is copied.
static SEEDS: RwLock<()> = RwLock::new(());

pub fn environment(clone: &Path) -> Environment {
    VARIABLES.map(|(name, cache)| (name.into(), clone.join(FOLDER).join(cache).to_string_lossy().into_owned())).into()
}

fn seed(beside: &Path, project: &str) -> PathBuf {
    borrowed::common(beside, "caches", project)
}

fn is_fresh(seed: &Path) -> bool {
    let created = seed.join(CREATED_MARKER).metadata().and_then(|file| file.modified());
    created.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < SEED_LIFE))
}

fn seeded_caches() -> impl Iterator<Item = &'static str> {
    VARIABLES.into_iter().map(|(_, cache)| cache).filter(|cache| *cache != NOT_SEEDED)
}

/// Creates the caches in `git_dir`, which will become the `.git` of `clone`. With a `project`, they start from its
/// seed. Unless `may_share`, they are a plain copy of that.
pub fn prepare(git_dir: &Path, clone: &Path, project: Option<&str>, may_share: bool) -> io::Result<()> {
    let folder = git_dir.join("concierge");
    fs::create_dir_all(&folder)?;
    let reading = SEEDS.read().unwrap_or_else(PoisonError::into_inner);
    if let Some(seed) = project.map(|project| seed(clone, project)).filter(|seed| is_fresh(seed)) {
        for cache in seeded_caches().filter(|cache| seed.join(cache).is_dir()) {
            let from = seed.join(cache);
            copy::self_contained(&from, &folder.join(cache), |name, to| {
                Ok(may_share && downloads::share(clone, &Path::new(cache).join(name), &from.join(name), to)?)
            })?;
        }
    }
    drop(reading);
    // Cargo reads its config from its cache folder, so the operator's config is linked there for its mirrors and
    // proxies. The operator's credentials are not linked.
    fs::create_dir_all(folder.join(CARGO))?;
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let link = folder.join(CARGO).join("config.toml");
    let config = home.map(|home| home.join("config.toml")).filter(|config| cfg!(unix) && config.is_file());
    config.filter(|_| link.symlink_metadata().is_err()).map_or(Ok(()), |config| copy::link(&config, &link))
}

/// Saves the caches of a clone as the project's seed. No code that a worker wrote may have run in that clone.
pub fn save_seed(clone: &Path, project: &str) -> io::Result<()> {
    let folder = clone.join(FOLDER);
    let seed = seed(clone, project);
    let _writing = SEEDS.write().unwrap_or_else(PoisonError::into_inner);
    if !is_fresh(&seed) {
        fs::remove_dir_all(&seed).ok();
        fs::create_dir_all(&seed)?;
        fs::write(seed.join(CREATED_MARKER), "")?;
    }
    for cache in seeded_caches() {
        let from = folder.join(cache);
        let to = seed.join(cache);
        let bytes = usage::total(&from) + usage::total(&downloads::folder(clone).join(cache));
        let saved = usage::total(&to);
        // A cache is saved only if it has grown by more than 1%, since its logs and time stamps grow a little at each
        // run.
        if from.symlink_metadata().is_ok_and(|from| from.is_dir()) && bytes > saved + saved / 100 {
            let old = tempfile::Builder::new().prefix(layout::COPYING).tempdir_in(clone.with_file_name(""))?;
            copy::self_contained(&from, &old.path().join("new"), |name, to| {
                downloads::hand_on(clone, &Path::new(cache).join(name), to)
            })?;
            if to.exists() {
                fs::rename(&to, old.path().join("old"))?;
            }
            fs::rename(old.path().join("new"), to)?;
        }
    }
    Ok(())
}
