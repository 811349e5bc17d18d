//! How much a directory holds, and when it last changed.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use concierge_ports::outbound::workspace::Extent;
use concierge_ports::records::time::Timestamp;
use walkdir::WalkDir;

pub fn measure(directory: &Path) -> io::Result<Extent> {
    // `git status` rewrites the index, so the index must not count as a change. Neither must the config, which is
    // replaced whenever a clone is stopped.
    let ours = [".git/index", ".git/config"].map(|name| directory.join(name));
    let mut extent = Extent::default();
    for entry in WalkDir::new(directory).follow_root_links(false) {
        let entry = entry?;
        if !entry.file_type().is_dir() && ours.iter().all(|path| path != entry.path()) {
            let metadata = entry.metadata()?;
            let changed_at = Timestamp(0) + metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
            extent = Extent { bytes: extent.bytes + metadata.len(), changed_at: extent.changed_at.max(changed_at) };
        }
    }
    Ok(extent)
}

/// The bytes of all regular files at or under the path. A file with several names counts once, and one that vanishes or
/// cannot be read counts for nothing.
pub fn total(path: &Path) -> u64 {
    let mut seen = HashSet::new();
    let entries = WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let files = entries.filter_map(|entry| entry.metadata().ok());
    files.filter(|file| shared_identity(file).is_none_or(|it| seen.insert(it))).map(|file| file.len()).sum()
}

/// The device and the inode of a file that has several names.
#[cfg(unix)]
fn shared_identity(file: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    (file.nlink() > 1).then(|| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn shared_identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}
