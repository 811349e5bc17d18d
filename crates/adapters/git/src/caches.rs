//! Package and compiler caches inside a clone's `.git`, where the sandbox lets a worker write and git does not look.
//!
//! A clone starts with a copy of what `setup` has downloaded before, so no Ticket can spoil another's.

use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;
use std::{env, fs, io};

use concierge_ports::outbound::shell::Environment;
use concierge_workdir::{copy, layout, usage};

use crate::borrowed;

/// Ours, relative to a clone.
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
/// It names its own folders by their whole paths.
const NOT_HANDED_ON: &str = "pre-commit";
/// A file in a seed, as old as the seed's first download.
const BEGUN: &str = "since";
/// Caches only grow, so a seed is begun again after this.
const SEED_LIFE: Duration = Duration::from_hours(14 * 24);

/// Keeps a seed from being replaced while it is copied.
static SEEDS: RwLock<()> = RwLock::new(());

pub fn environment(clone: &Path) -> Environment {
    VARIABLES.map(|(name, cache)| (name.into(), clone.join(FOLDER).join(cache).to_string_lossy().into_owned())).into()
}

fn seed(beside: &Path, project: &str) -> PathBuf {
    borrowed::common(beside, "caches", project)
}

fn is_young(seed: &Path) -> bool {
    let begun = seed.join(BEGUN).metadata().and_then(|file| file.modified());
    begun.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < SEED_LIFE))
}

fn handed_on() -> impl Iterator<Item = &'static str> {
    VARIABLES.into_iter().map(|(_, cache)| cache).filter(|cache| *cache != NOT_HANDED_ON)
}

/// Fills the caches in what becomes the `.git` of `clone`, from the seed of `project` if that is set.
pub fn prepare(git_dir: &Path, clone: &Path, project: Option<&str>) -> io::Result<()> {
    let folder = git_dir.join("concierge");
    fs::create_dir_all(&folder)?;
    let reading = SEEDS.read().unwrap_or_else(PoisonError::into_inner);
    if let Some(seed) = project.map(|project| seed(clone, project)).filter(|seed| is_young(seed)) {
        for cache in handed_on().filter(|cache| seed.join(cache).is_dir()) {
            copy::self_contained(&seed.join(cache), &folder.join(cache))?;
        }
    }
    drop(reading);
    // Cargo keeps its config in its cache, so the operator's is linked, for its mirrors and proxies. Credentials are not.
    fs::create_dir_all(folder.join(CARGO))?;
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let link = folder.join(CARGO).join("config.toml");
    let config = home.map(|home| home.join("config.toml")).filter(|config| cfg!(unix) && config.is_file());
    config.filter(|_| link.symlink_metadata().is_err()).map_or(Ok(()), |config| copy::link(&config, &link))
}

/// Makes the caches of a clone the project's seed. Nothing of a worker's may have run in it.
pub fn hand_on(clone: &Path, project: &str) -> io::Result<()> {
    let (folder, seed) = (clone.join(FOLDER), seed(clone, project));
    let _writing = SEEDS.write().unwrap_or_else(PoisonError::into_inner);
    if !is_young(&seed) {
        fs::remove_dir_all(&seed).ok();
        fs::create_dir_all(&seed)?;
        fs::write(seed.join(BEGUN), "")?;
    }
    let bytes = |cache: &Path| usage::measure(cache).map_or(0, |extent| extent.bytes);
    for (from, to) in handed_on().map(|cache| (folder.join(cache), seed.join(cache))) {
        // Logs and time stamps grow a little at each run, which is not worth a copy.
        if from.symlink_metadata().is_ok_and(|from| from.is_dir()) && bytes(&from) > bytes(&to) + bytes(&to) / 100 {
            let old = tempfile::Builder::new().prefix(layout::COPYING).tempdir_in(clone.with_file_name(""))?;
            copy::self_contained(&from, &old.path().join("new"))?;
            if to.exists() {
                fs::rename(&to, old.path().join("old"))?;
            }
            fs::rename(old.path().join("new"), to)?;
        }
    }
    Ok(())
}
