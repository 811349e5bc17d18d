//! Package caches inside a clone's `.git`, where the sandbox lets a worker write and git does not look.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use concierge_ports::outbound::shell::Environment;

use crate::copy;

/// Ours, relative to a clone.
pub const FOLDER: &str = ".git/concierge";
const CARGO: &str = "cargo";
const VARIABLES: [(&str, &str); 9] = [
    ("CARGO_HOME", CARGO),
    ("npm_config_cache", "npm"),
    ("pnpm_config_store_dir", "pnpm"),
    ("YARN_CACHE_FOLDER", "yarn"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("GOMODCACHE", "go-mod"),
    ("GOCACHE", "go-build"),
    ("GRADLE_USER_HOME", "gradle"),
];

pub fn environment(clone: &Path) -> Environment {
    VARIABLES.map(|(name, cache)| (name.into(), clone.join(FOLDER).join(cache).to_string_lossy().into_owned())).into()
}

/// Cargo keeps its config in its cache, so the operator's is linked, for its mirrors and proxies. Credentials are not.
pub fn prepare(clone: &Path) -> io::Result<()> {
    let cargo = clone.join(FOLDER).join(CARGO);
    fs::create_dir_all(&cargo)?;
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let config = home.map(|home| home.join("config.toml")).filter(|config| cfg!(unix) && config.is_file());
    config.map_or(Ok(()), |config| copy::link(&config, &cargo.join("config.toml")))
}
