//! Copying a SQLite history, to a backup or into PostgreSQL.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use concierge_ports::records::ids::HostId;
use concierge_ports::records::settings::Settings;
use concierge_ports::store::traits::SourceStore;
use concierge_sql::{Page, RowCounts};
use concierge_sqlite::{EngineLock, SqliteStore};

use crate::database::{Database, Server, sqlite_file};
use crate::wiring;

/// Returns the size of the copy.
pub fn back_up(state_dir: &Path, file: &Path) -> anyhow::Result<u64> {
    let database = sqlite_file(state_dir);
    ensure!(database.exists(), "there is no database at {}", database.display());
    ensure!(file.symlink_metadata().is_err(), "{} exists already. Name a new file", file.display());
    let folder = file.with_file_name("");
    ensure!(folder.is_dir(), "cannot back up to {}: there is no such folder", folder.display());
    let write = || {
        let partial = tempfile::Builder::new().prefix(".backup-").tempfile_in(&folder)?;
        concierge_sqlite::back_up(&database, partial.path())?;
        anyhow::Ok(partial.persist_noclobber(file).map_err(|refused| refused.error)?.metadata()?.len())
    };
    write().with_context(|| format!("cannot back up to {}", file.display()))
}

pub async fn copy_to(server: &Server, state_dir: &Path, host_id: &HostId) -> anyhow::Result<RowCounts> {
    let (source, _lock) = open_source(state_dir).await?;
    let import = server.open().await?.import().await?;

    let (sender, mut pages) = tokio::sync::mpsc::channel::<Page>(2);
    let take = async {
        while let Some(mut page) = pages.recv().await {
            page.rename_host(&Settings::default().host, host_id)?;
            import.add(page).await?;
        }
        Ok(())
    };
    let (counts, ()) = tokio::try_join!(source.export(sender), take).context("nothing was copied")?;
    import.finish(&counts).await?;
    // The command line must use the server from now on, since no engine would run what it stored in the old file.
    Server::remember(Some(&Server { host_id: host_id.clone(), ..server.clone() }), state_dir)?;
    Ok(counts)
}

/// No engine can start on it while the lock is held.
async fn open_source(state_dir: &Path) -> anyhow::Result<(SqliteStore, EngineLock)> {
    let file = sqlite_file(state_dir);
    ensure!(file.exists(), "there is no database at {}", file.display());
    ensure!(!EngineLock::is_held(state_dir), "the engine is running, and what it stores would be lost. Stop it first");
    let lock = EngineLock::acquire(state_dir)?;
    // This completes the rows of the JavaScript plugin, so that its running Tickets go to this host.
    wiring::without_harness(state_dir, &Database::open(state_dir, None).await?, None).await?;
    let store = SqliteStore::open(&file).await?;
    if let Some(source) = store.sources().await?.iter().find(|source| !source.config["token"].is_null()) {
        bail!(
            "Source {} has its token in the database, which would be copied too. Add it again, or remove it",
            source.id
        );
    }
    Ok((store, lock))
}
