//! Removing a worker's directory.

use std::path::Path;
use std::{fs, io};

/// Go's module cache, for one, is made of read-only folders. Links are not followed.
pub fn whole(directory: &Path) -> io::Result<()> {
    #[cfg(unix)]
    for entry in walkdir::WalkDir::new(directory).follow_root_links(false).into_iter().flatten() {
        if entry.file_type().is_dir() {
            fs::set_permissions(entry.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
    }
    fs::remove_dir_all(directory)
}
