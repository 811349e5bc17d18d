//! The one writer. The Changes that wait at the same moment share a transaction, and so one fsync.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use concierge_ports::store::change::Change;
use concierge_ports::store::error::StoreResult;
use concierge_sql::NewerFormat;
use rusqlite::Connection;
use tokio::sync::{oneshot, watch};

use crate::sql::{Sql, failure};
use crate::{schema, search_index, write};

/// How often an idle writer looks for commits by another process. Each order from the command line waits for a look.
const OTHER_WRITERS_POLL: Duration = Duration::from_millis(40);
/// The most Changes in one transaction, so that a flood cannot delay the first of them for ever.
const LARGEST_GROUP: usize = 512;

pub type Job = (Change, oneshot::Sender<StoreResult<()>>);

/// The thread runs until the last sender is gone.
pub fn spawn(db: Connection, format: i64, changes: watch::Sender<()>) -> std::io::Result<Sender<Job>> {
    let ((sender, jobs), seen) = (channel(), data_version(&db));
    std::thread::Builder::new().name("sqlite-writer".into()).spawn(move || run(&db, format, &jobs, &changes, seen))?;
    Ok(sender)
}

fn data_version(db: &Connection) -> Option<i64> {
    db.one("PRAGMA data_version", [], |row| row.get(0)).ok()
}

fn run(db: &Connection, format: i64, jobs: &Receiver<Job>, changes: &watch::Sender<()>, mut seen: Option<i64>) {
    loop {
        let now = data_version(db);
        if std::mem::replace(&mut seen, now) != now {
            changes.send_replace(());
        }
        let first = match jobs.recv_timeout(OTHER_WRITERS_POLL) {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let (group, callers): (Vec<_>, Vec<_>) = [first].into_iter().chain(jobs.try_iter()).take(LARGEST_GROUP).unzip();
        for (caller, outcome) in callers.into_iter().zip(commit(db, format, &group, changes)) {
            // The Change is committed even if its caller has stopped waiting.
            let _ = caller.send(outcome);
        }
    }
}

/// One outcome for each Change.
pub fn commit(db: &Connection, format: i64, group: &[Change], changes: &watch::Sender<()>) -> Vec<StoreResult<()>> {
    let outcomes = transact(db, format, group).unwrap_or_else(|error| {
        if !db.is_autocommit() {
            let _ = db.run("ROLLBACK", []);
        }
        vec![Err(error); group.len()]
    });
    if outcomes.iter().any(Result::is_ok) {
        changes.send_replace(());
    }
    outcomes
}

fn transact(db: &Connection, format: i64, group: &[Change]) -> StoreResult<Vec<StoreResult<()>>> {
    let run = |sql| db.run(sql, []).map_err(failure);
    // A savepoint copies each page that it touches, so they are used only once a Change has failed.
    begin(db, format)?;
    let mut outcomes = vec![Ok(()); group.len()];
    if attempt(db, group)?.is_err() {
        run("ROLLBACK")?;
        begin(db, format)?;
        for (change, outcome) in group.chunks(1).zip(&mut outcomes) {
            run("SAVEPOINT change")?;
            *outcome = attempt(db, change)?;
            if outcome.is_err() {
                run("ROLLBACK TO change")?;
            }
            run("RELEASE change")?;
        }
    }
    search_index::catch_up(db).map_err(failure)?;
    run("COMMIT")?;
    Ok(outcomes)
}

/// A migration needs the same lock, so the format stays as it is until the transaction ends.
fn begin(db: &Connection, known: i64) -> StoreResult<()> {
    db.run("BEGIN IMMEDIATE", []).map_err(failure)?;
    Ok(NewerFormat::check(schema::format(db).map_err(failure)?, known)?)
}

/// Stops at the first write that fails. The outer error means that the transaction is gone, as on a full disk.
fn attempt(db: &Connection, changes: &[Change]) -> StoreResult<StoreResult<()>> {
    let mut writes = changes.iter().flat_map(|change| &change.writes);
    match writes.try_for_each(|each| write::apply(db, each)) {
        Err(error) if db.is_autocommit() => Err(error),
        outcome => Ok(outcome),
    }
}
