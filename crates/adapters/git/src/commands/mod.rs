//! What a shell command names, found without running it.

pub mod programs;
pub mod syntax;

use std::path::{Component, Path, PathBuf};

/// Normalizes a path by removing `.` and `..`. It follows no link.
pub fn normalized(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normalized.pop()),
            Component::CurDir => {}
            other => normalized.push(other),
        }
    }
    normalized
}

/// For a path that begins with a variable or a substitution, returns the part after it. The folder that it stands for
/// cannot be known.
pub fn after_variable(word: &str) -> Option<&str> {
    Some(word.strip_prefix('$')?.split_once('/')?.1)
}
