//! A copy of the database, taken while others write to it.

use std::io;
use std::path::Path;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};

use crate::open::{Cause, OpenError, damage};

/// Fills `to`, an empty file, and checks it. The database is only read: it is neither created nor migrated.
pub fn back_up(database: &Path, to: &Path) -> Result<(), OpenError> {
    copy(database, to).map_err(|cause| OpenError { path: database.to_owned(), cause })
}

fn copy(database: &Path, to: &Path) -> Result<(), Cause> {
    let original = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut copy = Connection::open(to)?;
    copy_snapshot(&original, &mut copy)?;
    // Without a WAL, the one file is all that there is to keep.
    copy.pragma_update(None, "journal_mode", "DELETE")?;
    damage(&copy)?.map_or(Ok(()), |damage| Err(Cause::Corrupt(damage)))
}

pub(crate) fn copy_snapshot(from: &Connection, to: &mut Connection) -> Result<(), Cause> {
    // One step reads one snapshot. In several, each commit of a busy engine would start the copy again.
    match Backup::new(from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(io::Error::other("the database is locked; try again").into()),
    }
}
