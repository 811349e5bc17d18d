//! `concierge gc`.

use std::path::PathBuf;
use std::time::Duration;

use concierge_ports::inbound::views::answers::Leftover;
use concierge_ports::store::pruning::Pruned;
use serde::Serialize;

use super::Installation;
use super::output::{Output, table};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only what ended at least this many days ago
    #[arg(long, value_name = "DAYS", default_value_t = 30)]
    older_than: u16,
    /// Remove it, instead of only showing it
    #[arg(long)]
    yes: bool,
    /// Only show it, which is the default
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

#[derive(Serialize)]
struct Collection {
    removed: bool,
    directories: Vec<Leftover>,
    /// Old logs, unused check trees, the copies behind file cards, and what an interrupted copy has left.
    files: Vec<PathBuf>,
    rows: Pruned,
    /// How many stored attachments.
    attachments: u64,
}

pub async fn run(
    Installation { core, place }: &Installation,
    Arguments { older_than, yes, .. }: Arguments,
    output: Output,
) -> anyhow::Result<()> {
    let age = Duration::from_hours(24 * u64::from(older_than));
    let directories = core.gc_directories(age, yes).await?;
    let files = place.collect_files(age, yes)?;
    let rows = core.gc_history(age, yes).await?;
    let attachments = core.gc_attachments(age, yes).await?;
    output.print(&Collection { removed: yes, directories, files, rows, attachments }, as_text)
}

fn as_text(Collection { removed, directories, files, rows, attachments }: &Collection) -> String {
    if directories.is_empty() && files.is_empty() && *rows == Pruned::default() && *attachments == 0 {
        return "Nothing is old enough.".into();
    }
    let (outcome, hint) =
        if *removed { ("removed", "") } else { ("would be removed", "\n\nNothing was removed. Pass --yes to do it.") };
    let row = |Leftover { path, bytes, spared, .. }: &Leftover| {
        [
            path.clone(),
            format!("{:.1} MB", *bytes as f64 / 1e6),
            spared.as_ref().map_or(outcome.into(), |why| format!("spared: {why}")),
        ]
    };
    let files = files.iter().map(|path| [path.display().to_string(), String::new(), outcome.into()]);
    let rows = [("the text of filtered Triggers", rows.filtered_triggers), ("the database's log", rows.log_rows)];
    let rows = rows.into_iter().filter(|(_, count)| *count > 0);
    let rows = rows.map(|(what, count)| [what.into(), format!("{count} rows"), outcome.into()]);
    let stored =
        (*attachments > 0).then(|| ["stored attachments".into(), format!("{attachments} files"), outcome.into()]);
    table(["WHAT", "SIZE", ""], directories.iter().map(row).chain(files).chain(rows).chain(stored)) + hint
}
