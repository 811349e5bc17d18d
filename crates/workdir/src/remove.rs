//! Removing a worker's directory.

use std::path::Path;
use std::{fs, io};

use crate::layout;

/// Removes a folder, and follows no link. It makes each subfolder writable first, since Go's module cache is read-only.
pub fn whole(directory: &Path) -> io::Result<()> {
    #[cfg(unix)]
    for entry in walkdir::WalkDir::new(directory).follow_root_links(false).into_iter().flatten() {
        if entry.file_type().is_dir() {
            fs::set_permissions(entry.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
    }
    fs::remove_dir_all(directory)
}

/// Removes the annex of a working directory, if it has one.
pub fn annex_of(directory: &Path) -> io::Result<()> {
    match whole(&layout::annex(directory)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Removes a working directory and its annex.
pub fn with_annex(directory: &Path) -> io::Result<()> {
    whole(directory)?;
    annex_of(directory)
}
