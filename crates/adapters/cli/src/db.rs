//! `concierge db`, and the flags that choose a database.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use concierge_ports::records::host;
use concierge_ports::records::ids::HostId;
use serde_json::json;

use super::output::{Output, table};
use super::ports::{CopiedHistory, Location, Place};

#[derive(Args)]
pub struct Choice {
    /// A PostgreSQL database [default: the engine's database]
    #[arg(long, global = true, value_name = "URL")]
    database: Option<String>,
    /// The file with its password [default: PGPASSWORD, else where the engine reads it]
    #[arg(long, global = true, value_name = "FILE")]
    database_password_file: Option<PathBuf>,
}

impl Choice {
    pub fn with_state_dir(self, state_dir: Option<PathBuf>) -> Location {
        Location { state_dir, database: self.database, password_file: self.database_password_file }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Copy the SQLite history into the empty database that --database names
    Copy {
        /// The `hostId` with which this machine will carry on [default: the machine's name]
        #[arg(long, value_name = "ID", value_parser = host::parse_id)]
        host_id: Option<HostId>,
    },
}

pub async fn run(place: &dyn Place, command: Command, output: Output) -> anyhow::Result<()> {
    let Command::Copy { host_id } = command;
    let CopiedHistory { url, host_id, counts } = place.copy_to_server(host_id).await?;
    output.print(&json!({"ok": true, "database": url, "hostId": host_id, "rows": counts}), |_| {
        let rows = table(["TABLE", "ROWS"], counts.iter().map(|(table, rows)| [table.to_string(), rows.to_string()]));
        format!("{rows}\n\nThe counts match. Now set `database` and `hostId: {host_id}`, and start this host first.")
    })
}
