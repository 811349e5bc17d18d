//! Listing a directory while its worker may be running, so any entry can vanish during the scan.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

const MAX_ENTRIES: usize = 20_000;

fn entries(directory: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten()
}

/// Hashes the names, sizes and times of the files. The scan is breadth first, so that one huge dependency folder does
/// not use up its limit. It follows no link.
pub fn fingerprint(directory: &Path) -> u64 {
    let mut folders = VecDeque::from([directory.to_owned()]);
    let mut left = MAX_ENTRIES;
    let mut sum = 0_u64;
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
