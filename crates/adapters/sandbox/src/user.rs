//! The user who runs the Harness: their home and their variables.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct User {
    pub home: PathBuf,
    pub variables: BTreeMap<String, String>,
    pub is_root: bool,
}

impl User {
    pub fn current() -> Self {
        let as_text = env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let home = env::home_dir().unwrap_or_else(|| "/".into());
        #[cfg(target_os = "linux")]
        let is_root = nix::unistd::geteuid().is_root();
        #[cfg(not(target_os = "linux"))]
        let is_root = false;
        Self { home: dunce::canonicalize(&home).unwrap_or(home), variables: as_text.collect(), is_root }
    }

    /// Looks up a variable in any case, since npm's variables and the proxy variables are written in both.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let named = self.variables.iter().filter(|(each, _)| each.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.as_str()).rfind(|value| !value.is_empty())
    }

    /// Returns the folders that a path's leading `~` or `$VARIABLE` stands for, and the rest of the path.
    pub fn roots<'a>(&self, written: &'a str) -> Option<(Vec<PathBuf>, &'a str)> {
        let (first, rest) = written.split_once('/').unwrap_or((written, ""));
        if first == "~" {
            return Some((vec![self.home.clone()], rest));
        }
        let value = self.variable(first.strip_prefix('$')?).unwrap_or_default();
        Some((env::split_paths(value).filter(|path| path.is_absolute()).collect(), rest))
    }

    /// Expands a path from a settings file. Returns `None` if it is relative, or its variable is unset.
    pub fn path(&self, written: &str) -> Option<PathBuf> {
        match self.roots(written) {
            Some((roots, rest)) => Some(roots.first()?.join(rest).components().collect()),
            None => Path::new(written).is_absolute().then(|| written.into()),
        }
    }
}

#[cfg(test)]
pub mod testing {
    use std::fs;

    use super::*;

    /// A user whose home holds these files.
    pub fn user(files: &[(&str, &str)], variables: &[(&str, &str)]) -> (tempfile::TempDir, User) {
        let root = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(root.path()).unwrap().join("home");
        fs::create_dir(&home).unwrap();
        for (name, text) in files {
            fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
            fs::write(home.join(name), text).unwrap();
        }
        let in_home = |value: &str| value.replace('~', home.to_str().unwrap());
        let variables = variables.iter().map(|(name, value)| (name.to_string(), in_home(value))).collect();
        (root, User { home, variables, is_root: false })
    }
}
