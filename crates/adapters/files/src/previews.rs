//! Copies of results for the Harness's file cards, which show only what is on this host's disk.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use concierge_ports::why::{self, WhyError};

/// Returns the folder that holds all previews. No worker can write it.
pub fn root(state_dir: &Path) -> PathBuf {
    state_dir.join("shown")
}

pub fn write(folder: &Path, name: &str, content: &[u8]) -> io::Result<PathBuf> {
    let mut path = folder.to_owned();
    for part in Path::new(name).components() {
        match part {
            // An editor that opens the copy would run git there, with the worker's settings.
            Component::Normal(part) if part.eq_ignore_ascii_case(".git") => path.push("dot-git"),
            Component::Normal(part) => path.push(part),
            _ => return Err(io::Error::other(WhyError(why::not_a_plain_path(name)))),
        }
    }
    std::fs::create_dir_all(path.with_file_name(""))?;
    // The temporary file is made at the top of the Ticket's folder. That updates the folder's time, from which `gc`
    // knows when it was last used.
    let mut copy = tempfile::NamedTempFile::new_in(folder)?;
    copy.write_all(content)?;
    copy.persist(&path)?;
    Ok(path)
}
