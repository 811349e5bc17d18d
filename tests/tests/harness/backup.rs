//! `concierge backup`, beside a running engine, and restoring from it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use anyhow::Result;
use concierge_testkit::{Gate, Harness, ROUTER};

use crate::support::*;

#[tokio::test]
async fn a_backup_taken_under_load_restores_and_replaces_nothing() -> Result<()> {
    let gate = Gate::default();
    let model = gated_workers(&gate).await?;
    let mut harness = Harness::scripted(&model).install()?;
    let (cli, folder) = (harness.cli(), harness.workspace());
    let path = |name: &str| folder.join(name).to_string_lossy().into_owned();
    assert_mentions(&cli.failure(&["backup", &path("early")]).await?, &["no database"]);
    assert!(!harness.database().exists());

    harness.start().await?;
    let running = cli.add("Running at the time").await?;
    cli.reaches(&running, "running").await?;
    let (backup, writes) = (path("备份.sqlite"), async {
        loop {
            cli.add("Filed meanwhile").await?;
        }
    });
    let saved = tokio::select! {
        failed = writes => return failed,
        saved = async { cli.add("Queued at the time").await?; cli.run(&["backup", &backup]).await } => saved?,
    };
    let later = cli.add("Filed afterwards").await?;
    let bytes = fs::read(&backup)?;
    assert_eq!(saved["bytes"], bytes.len());
    assert_eq!(fs::metadata(&backup)?.permissions().mode() & 0o777, 0o600);

    symlink(path("nowhere"), path("link"))?;
    for taken in [backup.clone(), path("link"), path(""), harness.database().to_string_lossy().into_owned()] {
        assert_mentions(&cli.failure(&["backup", &taken]).await?, &["exists already"]);
    }
    assert_mentions(&cli.failure(&["backup", &path("missing/file")]).await?, &["cannot back up", "missing"]);
    assert!(fs::read(&backup)? == bytes, "the backup was changed");
    assert_eq!(fs::read_dir(&folder)?.count(), 2, "only the backup and the link are there");

    harness.kill().await?;
    for suffix in ["", "-wal", "-shm"] {
        fs::remove_file(format!("{}{suffix}", harness.database().display()))?;
    }
    fs::copy(&backup, harness.database())?;
    gate.open();
    harness.start().await?;
    harness.session(ROUTER).hears(&running, "done").await?;
    assert!(cli.tickets().await?.iter().any(|ticket| ticket["title"] == "Queued at the time"));
    assert_mentions(&cli.failure(&["ticket", "show", &later]).await?, &[&later]);
    cli.run(&["doctor"]).await?;
    Ok(())
}
