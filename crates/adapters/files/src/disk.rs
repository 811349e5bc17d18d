//! The free space on the disk that holds the workers' directories.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use concierge_ports::outbound::workspace::DiskSpace;

pub fn space(directory: &Path) -> io::Result<DiskSpace> {
    let directory = directory.ancestors().find(|each| each.exists()).ok_or(ErrorKind::NotFound)?;
    // `statvfs` shows neither an exhausted quota nor a lack of inodes. Writing a file does.
    tempfile::tempfile_in(directory)?.write_all(b"probe")?;
    let stats = fs4::statvfs(directory)?;
    Ok(DiskSpace { free: stats.available_space(), total: stats.total_space() })
}
