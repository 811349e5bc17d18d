//! `concierge policy`.

use std::fs::File;
use std::path::PathBuf;

use anyhow::Context;
use clap::Subcommand;
use concierge_ports::limits;
use concierge_ports::records::assessment::Policy;

use super::Installation;
use super::output::{Output, listed, table, time};
use crate::user_file;

#[derive(Subcommand)]
pub enum Command {
    /// Print the current policy
    Show,
    /// Make a file's text the next revision
    Set { file: PathBuf },
    /// List every revision, latest first
    History,
}

pub async fn run(Installation { core, .. }: &Installation, command: Command, output: Output) -> anyhow::Result<()> {
    match command {
        Command::Show => output
            .print(&core.show_policy().await?, |policy| format!("Revision {}\n\n{}", policy.revision, policy.text)),
        Command::Set { file } => {
            let text = File::open(&file).and_then(|file| user_file::read(file, 4 * limits::POLICY_CHARS as u64));
            let text = text.with_context(|| format!("cannot read policy file {}", file.display()))?;
            let policy = core.store_policy(text.trim()).await?;
            output.print(&policy, |policy| format!("The policy is at revision {}.", policy.revision))
        }
        Command::History => output.print(&core.list_policies().await?, |history| {
            let row = |Policy { revision, text, origin, created_at }: &Policy| {
                [
                    revision.to_string(),
                    listed((*revision > 0).then(|| time(*created_at))),
                    origin.clone(),
                    listed(text.lines().next()),
                ]
            };
            table(["REVISION", "SAVED", "ORIGIN", "FIRST LINE"], history.iter().map(row))
        }),
    }
}
