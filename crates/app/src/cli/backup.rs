//! `concierge backup`.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::json;

use super::output::Output;
use crate::database::{Place, sqlite_file};

/// The file appears whole or not at all, only its owner can read it, and it replaces nothing.
pub fn run(Place { state_dir, server }: &Place, file: &Path, output: Output) -> anyhow::Result<()> {
    ensure!(server.is_none(), "this installation uses PostgreSQL. Back that up with pg_dump --schema=concierge");
    let (database, file) = (sqlite_file(state_dir), std::path::absolute(file)?);
    ensure!(database.exists(), "there is no database at {}", database.display());
    ensure!(file.symlink_metadata().is_err(), "{} exists already. Name a new file", file.display());
    let folder = file.with_file_name("");
    ensure!(folder.is_dir(), "cannot back up to {}: there is no such folder", folder.display());
    let write = || {
        let partial = tempfile::Builder::new().prefix(".backup-").tempfile_in(&folder)?;
        concierge_sqlite::back_up(&database, partial.path())?;
        anyhow::Ok(partial.persist_noclobber(&file).map_err(|refused| refused.error)?.metadata()?.len())
    };
    let bytes = write().with_context(|| format!("cannot back up to {}", file.display()))?;
    output.print(&json!({"ok": true, "file": file.to_string_lossy(), "bytes": bytes}), |_| {
        format!("Saved {} ({:.1} MB).", file.display(), bytes as f64 / 1e6)
    })
}
