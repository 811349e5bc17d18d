//! The log of the last check of each of a clone's commits.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use concierge_ports::outbound::gathering::LogEnd;
use concierge_ports::records::ids::CommitId;
use concierge_workdir::layout;

/// Returns the log's path. It is in the clone's annex, so the worker can read it but not write it, and it is removed
/// with the clone.
pub fn path(clone: &Path, commit: &CommitId) -> PathBuf {
    layout::annex(clone).join(format!("check-{commit:.12}.log"))
}

pub fn end(clone: &Path, commit: &CommitId, most: u64) -> io::Result<Option<LogEnd>> {
    let mut file = match File::open(path(clone, commit)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    let start = file.metadata()?.len().saturating_sub(most);
    let mut content = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(most).read_to_end(&mut content)?;
    if let Some(at) = content.iter().position(|byte| *byte == b'\n').filter(|at| start > 0 && at + 1 < content.len()) {
        content.drain(..=at);
    }
    Ok(Some(LogEnd { content, is_cut: start > 0 }))
}
