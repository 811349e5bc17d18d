//! What a shell command names, found without running it.

pub mod programs;
pub mod syntax;

use std::path::{Component, Path, PathBuf};

/// The path without `.` and `..`. No link is followed.
pub fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}

/// The rest of a path that begins with a variable or a command, which names a folder that cannot be known.
pub fn after_variable(word: &str) -> Option<&str> {
    Some(word.strip_prefix('$')?.split_once('/')?.1)
}
