//! Which database an installation uses, and opening it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use anyhow::Context;
use concierge_ports::outbound::secrets::Secrets;
use concierge_ports::records::host;
use concierge_ports::records::ids::HostId;
use concierge_ports::records::source::SecretPlace;
use concierge_ports::store::traits::{Commits, DatabaseClock, Store};
use concierge_ports::why::{self, WhyError};
use concierge_postgres::{Address, PostgresStore};
use concierge_sql::NewerFormat;
use concierge_sqlite::SqliteStore;
use serde::{Deserialize, Serialize};
use tokio::sync::watch::Receiver;
use tokio::time::sleep;

use crate::secrets::LocalSecrets;
use crate::whole_file;

/// The file in the state directory that names the PostgreSQL database. Without it, the database is the SQLite file
/// there.
const POINTER: &str = "database.json";
const MARK: &str = "host-mark";
/// Under a flood of commits, the format is looked at no more often than this.
const FORMAT_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// A PostgreSQL database, and who we are on it. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Server {
    pub url: String,
    pub password: Option<SecretPlace>,
    pub host_id: HostId,
}

impl Server {
    /// The server that the state directory's engine last used.
    pub fn last_used(state_dir: &Path) -> anyhow::Result<Option<Self>> {
        let path = state_dir.join(POINTER);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.and_then(|json| Ok(serde_json::from_slice(&json)?)).context(path.display().to_string()),
        }
    }

    /// Records the server for [`last_used`](Self::last_used).
    pub fn remember(server: Option<&Self>, state_dir: &Path) -> anyhow::Result<()> {
        match server {
            _ if Self::last_used(state_dir).is_ok_and(|last| last.as_ref() == server) => Ok(()),
            Some(server) => {
                Ok(whole_file::write(&state_dir.join(POINTER), &serde_json::to_string_pretty(server)?, 0o600)?)
            }
            None => Ok(fs::remove_file(state_dir.join(POINTER))?),
        }
    }

    pub async fn open(&self) -> anyhow::Result<PostgresStore> {
        let address: Address = self.url.parse().map_err(|WhyError(why)| WhyError(why::database_url_unusable(why)))?;
        let password = match &self.password {
            Some(place) => Some(
                <dyn Secrets>::at(&LocalSecrets, place)
                    .await
                    .map_err(|why| WhyError(why::database_password_unusable(why)))?,
            ),
            None => None,
        };
        Ok(PostgresStore::open(&address, password.as_ref()).await?)
    }
}

pub fn sqlite_file(state_dir: &Path) -> PathBuf {
    state_dir.join("concierge.sqlite")
}

/// A name for this installation. Two machines can have the same name and path, so it includes a random mark.
pub fn home(state_dir: &Path) -> io::Result<String> {
    if !state_dir.join(MARK).exists() {
        whole_file::write(&state_dir.join(MARK), &format!("{:08x}", fastrand::u32(..)), 0o644)?;
    }
    Ok(format!("{}:{} ({})", machine_name(), state_dir.display(), fs::read_to_string(state_dir.join(MARK))?))
}

/// The default `hostId`.
pub fn machine_name() -> String {
    let name = gethostname::gethostname();
    name.to_string_lossy().chars().map(|letter| if host::is_id_letter(letter) { letter } else { '-' }).collect()
}

#[derive(Clone)]
pub enum Database {
    Sqlite(SqliteStore),
    Postgres(PostgresStore),
}

impl Database {
    pub async fn open(state_dir: &Path, server: Option<&Server>) -> anyhow::Result<Self> {
        Ok(match server {
            Some(server) => Self::Postgres(server.open().await?),
            None => Self::Sqlite(SqliteStore::open(&sqlite_file(state_dir)).await?),
        })
    }

    pub fn store(&self) -> Arc<dyn Store> {
        match self.clone() {
            Self::Sqlite(store) => Arc::new(store),
            Self::Postgres(store) => Arc::new(store),
        }
    }

    pub fn commits(&self) -> Arc<dyn Commits> {
        self.store()
    }

    pub fn clock(&self) -> Option<Arc<dyn DatabaseClock>> {
        match self {
            Self::Sqlite(_) => None,
            Self::Postgres(store) => Some(Arc::new(store.clone())),
        }
    }

    pub fn changes(&self) -> Receiver<()> {
        match self {
            Self::Sqlite(store) => store.changes(),
            Self::Postgres(store) => store.changes(),
        }
    }

    /// Keeps [`changes`](Self::changes) ticking for other hosts' commits. It never returns.
    pub async fn listen(self) {
        match self {
            Self::Sqlite(_) => std::future::pending().await,
            Self::Postgres(store) => match store.listen().await {},
        }
    }

    /// Returns once a newer build has migrated the database.
    pub async fn wait_for_newer_format(&self) -> NewerFormat {
        let mut changes = self.changes();
        loop {
            let newer = match self {
                Self::Sqlite(store) => store.newer_format().await,
                Self::Postgres(store) => store.newer_format().await,
            };
            match newer {
                Ok(Some(newer)) => return newer,
                // `changed` cannot fail, since the store holds the sender.
                Ok(None) => drop(tokio::join!(changes.changed(), sleep(FORMAT_CHECK_INTERVAL))),
                Err(_) => sleep(FORMAT_CHECK_INTERVAL).await,
            }
        }
    }

    /// Checks the database, and returns where it is. A SQLite file is read whole, and a server only has to answer.
    pub async fn check(&self) -> anyhow::Result<String> {
        if let Self::Sqlite(store) = self {
            store.check_integrity().await?;
        }
        Ok(self.store().ping().await?.location)
    }
}
