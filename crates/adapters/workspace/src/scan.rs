//! Looking at a directory in which a worker may be at work, so that any entry can vanish meanwhile.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use concierge_ports::outbound::workspace::Extent;
use concierge_ports::records::time::Timestamp;
use walkdir::WalkDir;

const MOST_ENTRIES: usize = 20_000;

fn entries(directory: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten()
}

/// Goes breadth first, so that one huge dependency folder does not use up the scan. Links are not followed.
pub fn fingerprint(directory: &Path) -> u64 {
    let (mut folders, mut left, mut sum) = (VecDeque::from([directory.to_owned()]), MOST_ENTRIES, 0_u64);
    while let Some(folder) = folders.pop_front().filter(|_| left > 0) {
        for entry in entries(&folder).take(left) {
            left -= 1;
            let Ok(metadata) = entry.metadata() else { continue };
            let mut hasher = DefaultHasher::new();
            (entry.path(), metadata.len(), metadata.modified().ok()).hash(&mut hasher);
            // A sum does not depend on the order in which the system lists a folder.
            sum = sum.wrapping_add(hasher.finish());
            folders.extend(metadata.is_dir().then(|| entry.path()));
        }
    }
    sum
}

pub fn names(directory: &Path) -> Vec<String> {
    let mut names: Vec<_> = entries(directory).map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

pub fn measure(directory: &Path) -> io::Result<Extent> {
    // Merely looking with `git status` rewrites this.
    let index = directory.join(".git/index");
    let mut extent = Extent::default();
    for entry in WalkDir::new(directory).follow_root_links(false) {
        let entry = entry?;
        if !entry.file_type().is_dir() && entry.path() != index {
            let metadata = entry.metadata()?;
            let changed_at = Timestamp(0) + metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
            extent = Extent { bytes: extent.bytes + metadata.len(), changed_at: extent.changed_at.max(changed_at) };
        }
    }
    Ok(extent)
}
