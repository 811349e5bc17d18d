//! What must be hidden among the machine's own files.

use std::fs;
use std::path::{Path, PathBuf};

/// Lists the Unix sockets on which this machine's programs listen.
pub fn sockets() -> Vec<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let mut paths: Vec<_> = table.lines().filter_map(|row| Some(format!("/{}", row.split_once(" /")?.1))).collect();
    paths.sort();
    paths.dedup();
    paths.into_iter().map(Into::into).collect()
}

/// Lists the system files that an ordinary user cannot read. Root owns them, so it could read them even without its
/// capabilities.
#[cfg(unix)]
pub fn private_to_root() -> Vec<PathBuf> {
    use std::os::unix::fs::PermissionsExt;

    let whole = ["/var/log", "/var/backups", "/var/spool"].map(Path::new);
    let mut found: Vec<PathBuf> = whole.map(Into::into).into();
    for folder in ["/etc", "/var"] {
        let is_searched = |path: &Path| !whole.contains(&path) && path != Path::new("/var/tmp");
        let mut walk = walkdir::WalkDir::new(folder).max_depth(3).into_iter().filter_entry(|it| is_searched(it.path()));
        while let Some(entry) = walk.next() {
            let Some(entry) = entry.ok().filter(|entry| !entry.path_is_symlink()) else { continue };
            if entry.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o004 == 0) {
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
                found.push(entry.into_path());
            }
        }
    }
    found
}

#[cfg(not(unix))]
pub fn private_to_root() -> Vec<PathBuf> {
    Vec::new()
}

/// Lists the dot entries of every home, which root could read. Any other user can read only their own, and those are
/// hidden already.
pub fn of_other_users() -> Vec<PathBuf> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let homes = entries(Path::new("/home")).map(|home| home.path()).filter(|home| !home.ends_with("linuxbrew"));
    let all = homes.flat_map(|home| entries(&home));
    all.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b".")).map(|entry| entry.path()).collect()
}

/// Whether root needs its capabilities to read this canonical path. A sandboxed command has none, but the Harness's own
/// tools run with them.
#[cfg(unix)]
pub fn needs_capabilities(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    path.ancestors().filter_map(|each| each.metadata().ok()).any(|metadata| {
        let wanted = if metadata.is_dir() { 0o1 } else { 0o4 };
        metadata.uid() != 0 && metadata.mode() & (if metadata.gid() == 0 { wanted << 3 } else { wanted }) == 0
    })
}

#[cfg(not(unix))]
pub fn needs_capabilities(_: &Path) -> bool {
    false
}
