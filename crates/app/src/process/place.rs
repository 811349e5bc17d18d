//! The installation on which a command works.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use async_trait::async_trait;
use concierge_cli::ports::{CopiedHistory, Location, Place, StartReport};
use concierge_ports::inbound::commands::Commands;
use concierge_ports::records::ids::{HostId, SourceId};
use concierge_ports::records::source::SecretPlace;
use concierge_sqlite::EngineLock;

use super::{history, old_files};
use crate::database::{self, Database, Server, sqlite_file};
use crate::last_start::LastStart;
use crate::{launcher, logging, secrets, wiring};

/// PostgreSQL's own programs read the password from this variable too.
const PASSWORD_VARIABLE: &str = "PGPASSWORD";

pub struct StateDirectory {
    path: PathBuf,
    /// Unset for SQLite.
    server: Option<Server>,
}

impl StateDirectory {
    pub fn locate(location: &Location) -> Result<Self> {
        let path = match &location.state_dir {
            // A mistyped path would otherwise get a database that no engine reads.
            Some(given) if !given.is_dir() => {
                bail!("there is no state directory {}. Create it first if you mean to start one", given.display())
            }
            Some(given) => std::path::absolute(given)?,
            None => std::path::absolute(launcher::last_state_dir()?)?,
        };
        let server = choose_server(location, Server::last_used(&path)?);
        Ok(Self { path, server })
    }

    async fn open_both(&self) -> Result<(Arc<dyn Commands>, Database)> {
        let database = Database::open(&self.path, self.server.as_ref()).await?;
        let core = wiring::without_harness(&self.path, &database, self.server.as_ref()).await?;
        Ok((core, database))
    }
}

fn choose_server(location: &Location, last_used: Option<Server>) -> Option<Server> {
    let mut server = match &location.database {
        // The engine's password is for the engine's database only.
        Some(url) if last_used.as_ref().is_none_or(|last| last.url != url.trim()) => {
            let host_id = last_used.map_or_else(|| database::machine_name().into(), |last| last.host_id);
            Server { url: url.clone(), password: None, host_id }
        }
        _ => last_used?,
    };
    let in_file = location.password_file.as_ref().map(|path| SecretPlace::File(path.display().to_string()));
    let in_variable = env::var_os(PASSWORD_VARIABLE).map(|_| SecretPlace::Variable(PASSWORD_VARIABLE.into()));
    server.password = in_file.or(in_variable).or(server.password);
    Some(server)
}

#[async_trait(?Send)]
impl Place for StateDirectory {
    fn state_dir(&self) -> &Path {
        &self.path
    }

    fn log_directory(&self) -> PathBuf {
        logging::directory(&self.path)
    }

    fn is_engine_running(&self) -> bool {
        EngineLock::is_held(&self.path)
    }

    fn last_start(&self) -> Option<StartReport> {
        LastStart::load(&self.path).map(LastStart::into_report)
    }

    async fn open(&self) -> Result<Arc<dyn Commands>> {
        Ok(self.open_both().await?.0)
    }

    async fn open_checked(&self) -> Result<(Arc<dyn Commands>, String)> {
        let file = sqlite_file(&self.path);
        let advice = "Start the Harness with the plugin once, or pass --state-dir";
        ensure!(self.server.is_some() || file.exists(), "there is none at {}. {advice}", file.display());
        let (core, database) = self.open_both().await?;
        Ok((core, database.check().await?))
    }

    fn back_up(&self, file: &Path) -> Result<u64> {
        ensure!(
            self.server.is_none(),
            "this installation uses PostgreSQL. Back that up with pg_dump --schema=concierge"
        );
        history::back_up(&self.path, file)
    }

    async fn copy_to_server(&self, host_id: Option<HostId>) -> Result<CopiedHistory> {
        let server = self.server.as_ref().context("name the PostgreSQL database to copy into, with --database")?;
        let host_id = host_id.unwrap_or_else(|| server.host_id.clone());
        let counts = history::copy_to(server, &self.path, &host_id).await?;
        Ok(CopiedHistory { url: server.url.clone(), host_id, counts })
    }

    fn collect_files(&self, age: Duration, remove: bool) -> io::Result<Vec<PathBuf>> {
        old_files::collect(&self.path, age, remove)
    }

    fn bytes_at(&self, path: &Path) -> u64 {
        concierge_workdir::usage::total(path)
    }

    fn token_path(&self, source: &SourceId) -> PathBuf {
        // Hex keeps two ids that differ only in case apart on any file system.
        self.path.join("secrets").join(hex::encode(source.as_str()))
    }

    fn keep_token(&self, source: &SourceId, token: &str) -> io::Result<()> {
        secrets::keep(&self.token_path(source), token)
    }

    fn forget_token(&self, source: &SourceId) -> io::Result<()> {
        let path = self.token_path(source);
        if path.exists() { fs::remove_file(path) } else { Ok(()) }
    }
}
