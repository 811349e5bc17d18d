//! Opening the database file. A file that we cannot use is left exactly as it is.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use concierge_ports::why::{self, Why};
use concierge_sql::NewerFormat;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode};

use crate::migrations::MIGRATIONS;
use crate::schema::{self, Found};
use crate::sql::is_disk_full;

/// The size of the statement cache. It is larger than the number of statements, so none is parsed twice.
const CACHED_STATEMENTS: usize = 256;
const WRITER_CACHE_KIB: i32 = 16_000;
/// The WAL's size at a checkpoint. It is large because a checkpoint stalls the writer, and copies a page only once
/// however often it changed.
const WAL_PAGES: i32 = 8_000;

#[derive(Debug, thiserror::Error)]
#[error("{}", self.why().english())]
pub struct OpenError {
    pub(crate) path: PathBuf,
    pub(crate) cause: Cause,
}

#[derive(Debug, thiserror::Error)]
#[error("{}", self.why().english())]
pub(crate) enum Cause {
    Newer(#[from] NewerFormat),
    Foreign,
    Corrupt(String),
    Locked,
    NoWal(String),
    Full,
    Sqlite(rusqlite::Error),
    Io(#[from] io::Error),
}

impl OpenError {
    pub fn why(&self) -> Why {
        why::labelled(self.path.display(), self.cause.why())
    }
}

impl Cause {
    fn why(&self) -> Why {
        match self {
            Self::Newer(newer) => newer.why(),
            Self::Foreign => why::database_is_foreign(),
            Self::Corrupt(damage) => why::database_is_corrupt(damage),
            Self::Locked => why::state_directory_in_use(),
            Self::NoWal(mode) => why::database_without_wal(mode),
            Self::Full => why::database_disk_full(),
            Self::Sqlite(error) => Why::quote(error),
            Self::Io(error) => Why::quote(error),
        }
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => Self::Corrupt(error.to_string()),
            _ if is_disk_full(&error) => Self::Full,
            _ => Self::Sqlite(error),
        }
    }
}

/// Requests and reports are private, so only the owner may enter.
pub fn make_private_directory(directory: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(directory)
}

pub fn tune(db: &Connection) {
    db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
}

pub fn reader(path: &Path) -> rusqlite::Result<Connection> {
    Connection::open(path).inspect(tune)
}

/// A new database in memory. It is copied from one that is migrated once, since the migrations take longer than many
/// tests.
pub fn in_memory() -> Result<Connection, Cause> {
    static MIGRATED: Mutex<Option<Connection>> = Mutex::new(None);
    let mut migrated = MIGRATED.lock().unwrap_or_else(PoisonError::into_inner);
    let original = match &mut *migrated {
        Some(original) => original,
        none => {
            let mut original = Connection::open_in_memory()?;
            schema::migrate(&mut original, MIGRATIONS)?;
            none.insert(original)
        }
    };
    let mut db = Connection::open_in_memory().inspect(tune)?;
    copy_snapshot(original, &mut db)?;
    Ok(db)
}

/// The connection that writes, on a file that has the current schema.
pub fn writable(path: &Path, migrations: &[&str]) -> Result<Connection, Cause> {
    path.parent().map(make_private_directory).transpose()?;
    let mut db = Connection::open(path)?;
    // Closing would otherwise fold the WAL into a file that we refuse.
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    db.pragma_update(None, "synchronous", "FULL")?;
    // On macOS a plain fsync leaves the data in the drive's cache.
    db.pragma_update(None, "fullfsync", true)?;
    let known = schema::format_after(migrations);
    if accepted(&db, known)? != Found::Format(known) {
        let migration_lock = File::create(path.with_file_name("migration.lock"))?;
        migration_lock.lock()?;
        upgrade(&mut db, path, migrations)?;
    }
    use_wal(&db)?;
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    // Each Change's savepoint would otherwise be journalled to a temporary file.
    db.pragma_update(None, "temp_store", "MEMORY")?;
    db.pragma_update(None, "cache_size", -WRITER_CACHE_KIB)?;
    db.pragma_update(None, "wal_autocheckpoint", WAL_PAGES)?;
    db.pragma_update(None, "journal_size_limit", schema::JOURNAL_SIZE_LIMIT)?;
    tune(&db);
    Ok(db)
}

/// SQLite keeps its old mode, with no error, where it has no shared memory. Readers would then block the writer.
fn use_wal(db: &Connection) -> Result<(), Cause> {
    let mode: String = db.pragma_update_and_check(None, "journal_mode", "WAL", |row| row.get(0))?;
    if mode == "wal" { Ok(()) } else { Err(Cause::NoWal(mode)) }
}

fn accepted(db: &Connection, known: i64) -> Result<Found, Cause> {
    match schema::identify(db, known)? {
        Found::Format(found) if found > known => Err(NewerFormat { found, known }.into()),
        Found::Foreign => Err(Cause::Foreign),
        found => Ok(found),
    }
}

fn upgrade(db: &mut Connection, path: &Path, migrations: &[&str]) -> Result<(), Cause> {
    let known = schema::format_after(migrations);
    let next = match accepted(db, known)? {
        Found::Format(found) if found == known => return Ok(()),
        Found::Format(found) => Some(found + 1),
        Found::Original => Some(schema::RELEASED),
        Found::Empty | Found::Foreign => None,
    };
    if let Some(next) = next {
        if let Some(damage) = damage(db)? {
            return Err(Cause::Corrupt(damage));
        }
        back_up(db, &path.with_added_extension(format!("before-v{next}")))?;
    }
    use_wal(db)?;
    Ok(schema::migrate(db, migrations)?)
}

/// Reads the whole file, and returns the first thing that is wrong with it.
pub fn damage(db: &Connection) -> rusqlite::Result<Option<String>> {
    let outcome: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    Ok(Some(outcome).filter(|outcome| outcome != "ok"))
}

/// Writes the copy under another name and then renames it, so a copy that exists is complete.
fn back_up(db: &Connection, to: &Path) -> Result<(), Cause> {
    let partial = to.with_added_extension("partial");
    File::create(&partial)?;
    copy_snapshot(db, &mut Connection::open(&partial)?)?;
    Ok(fs::rename(partial, to)?)
}

pub(crate) fn copy_snapshot(from: &Connection, to: &mut Connection) -> Result<(), Cause> {
    // The copy is made in one step, which reads one snapshot. With several steps, each commit of a busy engine would
    // restart it.
    match Backup::new(from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(io::Error::other("the database is locked; try again").into()),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_have_wal_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let open = |vfs| Connection::open(format!("file:{}/{vfs}?vfs={vfs}", folder.path().display())).unwrap();
        assert!(use_wal(&open("unix")).is_ok());
        // This is how SQLite locks a file on a file system that has no locks of its own.
        let refusal = use_wal(&open("unix-dotfile")).unwrap_err().to_string();
        assert!(refusal.contains("cannot use WAL mode") && refusal.contains("local disk"), "{refusal}");
    }
}
