//! How much room the workers' directories have.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use concierge_ports::outbound::workspace::DiskSpace;

pub fn space(directory: &Path) -> io::Result<DiskSpace> {
    let directory = directory.ancestors().find(|each| each.exists()).ok_or(ErrorKind::NotFound)?;
    // The figures show neither a quota nor a lack of inodes.
    tempfile::tempfile_in(directory)?.write_all(b"probe")?;
    let figures = fs4::statvfs(directory)?;
    Ok(DiskSpace { free: figures.available_space(), total: figures.total_space() })
}
