//! `concierge db`, and the flags that choose a database.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Args, Subcommand};
use concierge_ports::records::ids::HostId;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::source::SecretPlace;
use concierge_ports::store::traits::SourceStore;
use concierge_sqlite::{EngineLock, SqliteStore};
use serde_json::json;

use super::Installation;
use super::output::{Output, table};
use crate::database::{self, Place, Server, sqlite_file};

/// As with PostgreSQL's own programs.
const PASSWORD_VARIABLE: &str = "PGPASSWORD";

#[derive(Args)]
pub struct Choice {
    /// A PostgreSQL database [default: the database that the state directory's engine last used]
    #[arg(long, global = true, value_name = "URL")]
    database: Option<String>,
    /// The file with its password [default: PGPASSWORD, else where the engine reads it]
    #[arg(long, global = true, value_name = "FILE")]
    database_password_file: Option<PathBuf>,
}

impl Choice {
    pub fn place(&self, state_dir: PathBuf) -> anyhow::Result<Place> {
        let last = Server::last_used(&state_dir)?;
        let mut server = match &self.database {
            // The engine's password is for the engine's database only.
            Some(url) if last.as_ref().is_none_or(|last| last.url != url.trim()) => {
                let host_id = last.map_or_else(|| database::machine_name().into(), |last| last.host_id);
                Some(Server { url: url.clone(), password: None, host_id })
            }
            _ => last,
        };
        let in_file = self.database_password_file.as_ref().map(|path| SecretPlace::File(path.display().to_string()));
        let in_variable = std::env::var_os(PASSWORD_VARIABLE).map(|_| SecretPlace::Variable(PASSWORD_VARIABLE.into()));
        if let Some(server) = &mut server {
            server.password = in_file.or(in_variable).or(server.password.take());
        }
        Ok(Place { state_dir, server })
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Copy the state directory's SQLite history into the empty PostgreSQL database that --database names
    Copy {
        /// The `hostId` with which this machine will carry on [default: the machine's name]
        #[arg(long, value_name = "ID", value_parser = database::host_id)]
        host_id: Option<HostId>,
    },
}

pub async fn run(Place { state_dir, server }: Place, command: Command, output: Output) -> anyhow::Result<()> {
    let Command::Copy { host_id } = command;
    let server = server.context("name the PostgreSQL database to copy into, with --database")?;
    let host_id = host_id.unwrap_or_else(|| server.host_id.clone());
    let (source, _lock) = open_source(&state_dir).await?;
    let import = server.open().await?.import().await?;

    let (sender, mut pages) = tokio::sync::mpsc::channel::<concierge_sql::Page>(2);
    let take = async {
        while let Some(mut page) = pages.recv().await {
            page.rename_host(&Settings::default().host, &host_id)?;
            import.add(page).await?;
        }
        Ok(())
    };
    let (counts, ()) = tokio::try_join!(source.export(sender), take).context("nothing was copied")?;
    import.finish(&counts).await?;
    // What the command line stored in the old file from now on would never run.
    Server::remember(Some(&Server { host_id: host_id.clone(), ..server.clone() }), &state_dir)?;
    output.print(&json!({"ok": true, "database": server.url, "hostId": host_id, "rows": counts}), |_| {
        let rows = table(["TABLE", "ROWS"], counts.iter().map(|(table, rows)| [table.to_string(), rows.to_string()]));
        format!("{rows}\n\nThe counts match. Now set `database` and `hostId: {host_id}`, and start this host first.")
    })
}

/// No engine can start on it while the lock is held.
async fn open_source(state_dir: &Path) -> anyhow::Result<(SqliteStore, EngineLock)> {
    let file = sqlite_file(state_dir);
    ensure!(file.exists(), "there is no database at {}", file.display());
    ensure!(!EngineLock::is_held(state_dir), "the engine is running, and what it stores would be lost. Stop it first");
    let lock = EngineLock::acquire(state_dir)?;
    // This completes the rows of the JavaScript plugin, so that its running Tickets go to this host.
    Installation::open(&Place { state_dir: state_dir.to_owned(), server: None }).await?;
    let store = SqliteStore::open(&file).await?;
    if let Some(source) = store.sources().await?.iter().find(|source| !source.config["token"].is_null()) {
        bail!(
            "Source {} has its token in the database, which would be copied too. Add it again, or remove it",
            source.id
        );
    }
    Ok((store, lock))
}
