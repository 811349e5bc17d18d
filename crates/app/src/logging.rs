//! The engine's log: one file a day under `<stateDir>/logs`.

use std::path::{Path, PathBuf};

use tracing_appender::rolling::{RollingFileAppender, Rotation};

const DAYS_KEPT: usize = 30;

pub fn directory(state_dir: &Path) -> PathBuf {
    state_dir.join("logs")
}

pub fn start(state_dir: &Path) -> anyhow::Result<()> {
    let mut folder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(directory(state_dir))?;
    let files = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("concierge")
        .filename_suffix("log")
        .max_log_files(DAYS_KEPT)
        .build(directory(state_dir))?;
    tracing_subscriber::fmt().with_ansi(false).with_target(false).log_internal_errors(false).with_writer(files).init();
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{panic}");
        eprintln!("{panic}");
    }));
    Ok(())
}
