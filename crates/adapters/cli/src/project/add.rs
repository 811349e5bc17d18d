//! `concierge project add`.

use std::path::PathBuf;

use anyhow::Result;
use concierge_ports::inbound::projects::{ProjectAction, ProjectOrder};

#[derive(clap::Args)]
pub struct Arguments {
    /// The top of a git repository
    #[arg(default_value = ".")]
    path: PathBuf,
    /// What you will call it [default: the folder's name]
    #[arg(long)]
    name: Option<String>,
    /// Prepare each fresh clone with this
    #[arg(long, value_name = "CMD")]
    setup: Option<String>,
    /// Require each change to pass this
    #[arg(long, value_name = "CMD")]
    check: Option<String>,
    /// Only show what would be added
    #[arg(long)]
    dry_run: bool,
}

pub fn order(Arguments { path, name, setup, check, dry_run }: Arguments) -> Result<ProjectOrder> {
    let path = std::path::absolute(path)?.display().to_string();
    let keys = [("path", Some(path)), ("setup", setup), ("check", check)];
    let keys = keys.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?))).collect();
    Ok(ProjectOrder { action: ProjectAction::Add, name, keys: Some(keys), dry_run: Some(dry_run) })
}
