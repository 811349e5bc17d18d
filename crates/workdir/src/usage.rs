//! How much a directory holds, and when it last changed.

use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use concierge_ports::outbound::workspace::Extent;
use concierge_ports::records::time::Timestamp;
use walkdir::WalkDir;

pub fn measure(directory: &Path) -> io::Result<Extent> {
    // `git status` rewrites the index, so the index must not count as a change.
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
