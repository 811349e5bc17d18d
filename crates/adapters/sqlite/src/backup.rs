//! A copy of the database, taken while others write to it.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use crate::open::{Cause, OpenError, copy_snapshot, damage};

/// Fills `to`, an empty file, and checks it. The database is only read: it is neither created nor migrated.
pub fn back_up(database: &Path, to: &Path) -> Result<(), OpenError> {
    copy(database, to).map_err(|cause| OpenError { path: database.to_owned(), cause })
}

fn copy(database: &Path, to: &Path) -> Result<(), Cause> {
    let original = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut copy = Connection::open(to)?;
    copy_snapshot(&original, &mut copy)?;
    // With the WAL turned off, the backup is a single file.
    copy.pragma_update(None, "journal_mode", "DELETE")?;
    damage(&copy)?.map_or(Ok(()), |damage| Err(Cause::Corrupt(damage)))
}
