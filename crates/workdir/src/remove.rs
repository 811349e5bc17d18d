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

fn if_present(directory: &Path) -> io::Result<()> {
    match whole(directory) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && directory.symlink_metadata().is_err() => Ok(()),
        removed => removed,
    }
}

/// Removes the annex of a working directory, if it has one.
pub fn annex_of(directory: &Path) -> io::Result<()> {
    if_present(&layout::annex(directory))
}

/// Removes a working directory and its annex, as far as they exist. The directory is renamed first, so that a kill
/// leaves a temporary folder and not half a clone.
pub fn with_annex(directory: &Path) -> io::Result<()> {
    let name = directory.file_name().unwrap_or_default().display();
    let trash = directory.with_file_name(format!("{}{name}", layout::CLONING));
    // A full disk may refuse the new name.
    if fs::rename(directory, &trash).is_err() {
        if_present(directory)?;
    }
    annex_of(directory)?;
    if_present(&trash)
}
