//! The store, in one SQLite file.

mod backup;
mod export;
mod lock;
mod migrations;
mod open;
mod prune;
mod read;
mod schema;
mod search_index;
mod sql;
mod write;
mod writer;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use async_trait::async_trait;
pub use backup::back_up;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Change;
use concierge_ports::store::error::{StoreError, StoreResult};
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::traits::Commits;
use concierge_sql::NewerFormat;
use concierge_sql::pruning::{FILTERED_TRIGGERS, LOG_ROWS};
use deadpool_sqlite::{Config, Manager, Pool, Runtime};
pub use lock::EngineLock;
pub use migrations::MIGRATIONS;
pub use open::OpenError;
use rusqlite::Connection;
use tokio::sync::{oneshot, watch};

/// The format that this build writes.
pub const FORMAT: i64 = schema::format_after(MIGRATIONS);

const READERS: usize = 4;
/// The connections for look-ups on the caller's thread: one for each thread of the runtime.
const INLINE_READERS: usize = 2;

#[derive(Clone)]
pub struct SqliteStore {
    connections: Connections,
    changes: watch::Sender<()>,
    format: i64,
}

#[derive(Clone)]
enum Connections {
    File { readers: Pool, inline_readers: Arc<[Mutex<Connection>]>, writer: mpsc::Sender<writer::Job> },
    Memory(Arc<Mutex<Connection>>),
}

fn failed(error: impl ToString) -> StoreError {
    StoreError::Failed(error.to_string())
}

impl SqliteStore {
    /// Creates the file, or migrates it, if need be.
    pub async fn open(path: &Path) -> Result<Self, OpenError> {
        Self::open_with(path, MIGRATIONS).await
    }

    /// Opens the file as a build with these migrations would.
    pub async fn open_with(path: &Path, migrations: &'static [&'static str]) -> Result<Self, OpenError> {
        let store = async {
            let (file, format) = (path.to_owned(), schema::format_after(migrations));
            let db = tokio::task::spawn_blocking(move || open::writable(&file, migrations))
                .await
                .map_err(std::io::Error::other)??;
            let manager = Manager::from_config(&Config::new(path), Runtime::Tokio1);
            let readers = Pool::builder(manager).max_size(READERS).build().map_err(std::io::Error::other)?;
            let inline_readers =
                (0..INLINE_READERS).map(|_| open::reader(path).map(Mutex::new)).collect::<Result<_, _>>()?;
            let changes = watch::Sender::new(());
            let writer = writer::spawn(db, format, changes.clone())?;
            Ok(Self { connections: Connections::File { readers, inline_readers, writer }, changes, format })
        };
        store.await.map_err(|cause| OpenError { path: path.to_owned(), cause })
    }

    /// The same schema and statements with no file and no threads, so that a seeded run repeats exactly.
    pub fn in_memory() -> StoreResult<Self> {
        let db = open::in_memory().map_err(failed)?;
        Ok(Self {
            connections: Connections::Memory(Arc::new(Mutex::new(db))),
            changes: watch::Sender::new(()),
            format: FORMAT,
        })
    }

    /// Ticks before a commit of ours returns, and soon after one by another process.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Whether a newer build has migrated the file since we opened it. Every commit then fails.
    pub async fn newer_format(&self) -> StoreResult<Option<NewerFormat>> {
        Ok(NewerFormat::check(self.look_up(schema::format).await?, self.format).err())
    }

    /// Checks for corruption, which reads the whole file.
    pub async fn check_integrity(&self) -> StoreResult<()> {
        self.read(open::damage).await?.map_or(Ok(()), |damage| Err(failed(format!("it is corrupt: {damage}"))))
    }

    /// Runs a query that touches a few rows on the caller's thread. Going through the pool would take several times as
    /// long as the query.
    async fn look_up<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> StoreResult<T> {
        if let Connections::File { inline_readers, .. } = &self.connections
            && let Some(db) = inline_readers.iter().find_map(|db| db.try_lock().ok())
        {
            return query(&db).map_err(sql::failure);
        }
        self.read(query).await
    }

    async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> StoreResult<T> {
        let rows = match &self.connections {
            Connections::Memory(db) => query(&db.lock().unwrap_or_else(PoisonError::into_inner)),
            Connections::File { readers, .. } => {
                let reader = readers.get().await.map_err(failed)?;
                let rows = reader.interact(|db| {
                    open::tune(db);
                    query(db)
                });
                rows.await.map_err(failed)?
            }
        };
        rows.map_err(sql::failure)
    }
}

#[async_trait]
impl Commits for SqliteStore {
    async fn commit(&self, change: Change) -> StoreResult<()> {
        match &self.connections {
            Connections::Memory(db) => {
                let db = db.lock().unwrap_or_else(PoisonError::into_inner);
                writer::commit(&db, self.format, &[change], &self.changes).into_iter().collect()
            }
            Connections::File { writer, .. } => {
                let (caller, outcome) = oneshot::channel();
                writer.send((change, caller)).map_err(failed)?;
                outcome.await.map_err(failed)?
            }
        }
    }

    async fn prune(&self, until: Timestamp, remove: bool) -> StoreResult<Pruned> {
        Ok(Pruned {
            filtered_triggers: self.sweep(&FILTERED_TRIGGERS, until, remove).await?,
            log_rows: self.sweep(&LOG_ROWS, until, remove).await?,
        })
    }
}
