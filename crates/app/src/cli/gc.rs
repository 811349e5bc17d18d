//! `concierge gc`.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use concierge_ports::inbound::views::answers::Leftover;
use concierge_ports::store::pruning::Pruned;
use concierge_workdir::layout;
use serde::Serialize;

use super::Installation;
use super::output::{Output, table};
use crate::logging;

/// Today's log is being written, and a half-made clone may still be in the making.
const IN_USE: Duration = Duration::from_hours(25);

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

fn older_in(folder: &Path, prefixes: &[&str], age: Duration) -> Vec<PathBuf> {
    let is_old = |entry: &fs::DirEntry| {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        prefixes.iter().any(|prefix| entry.file_name().to_string_lossy().starts_with(prefix))
            && modified.is_ok_and(|at| at.elapsed().is_ok_and(|since| since >= age))
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter(is_old).map(|entry| entry.path()).collect()
}

fn remove(path: &PathBuf) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

pub async fn run(
    Installation { core, state_dir, .. }: &Installation,
    Arguments { older_than, yes, .. }: Arguments,
    output: Output,
) -> anyhow::Result<()> {
    let age = Duration::from_hours(24 * u64::from(older_than));
    let directories = core.collect_garbage(age, yes).await?;
    let mut files = older_in(&logging::directory(state_dir), &["concierge."], age.max(IN_USE));
    files.extend(older_in(&layout::root(state_dir), &layout::PARTIAL_PREFIXES, IN_USE));
    files.extend(older_in(&concierge_files::previews_root(state_dir), &[""], age));
    // Each check gives its tree a new `.git`, so a tree's time is that of its last use.
    let trees = older_in(&layout::root(state_dir), &[layout::CHECK_TREE_PREFIX], age.max(IN_USE));
    if yes {
        files.iter().try_for_each(remove)?;
        trees.iter().try_for_each(|tree| concierge_workdir::remove::with_annex(tree))?;
    }
    files.extend(trees);
    let rows = core.prune_history(age, yes).await?;
    let attachments = core.collect_attachments(age, yes).await?;
    output.print(&Collection { removed: yes, directories, files, rows, attachments }, as_text)
}

fn as_text(Collection { removed, directories, files, rows, attachments }: &Collection) -> String {
    if directories.is_empty() && files.is_empty() && *rows == Pruned::default() && *attachments == 0 {
        return "Nothing is old enough.".into();
    }
    let (fate, hint) =
        if *removed { ("removed", "") } else { ("would be removed", "\n\nNothing was removed. Pass --yes to do it.") };
    let row = |Leftover { path, bytes, spared, .. }: &Leftover| {
        [
            path.clone(),
            format!("{:.1} MB", *bytes as f64 / 1e6),
            spared.as_ref().map_or(fate.into(), |why| format!("spared: {why}")),
        ]
    };
    let files = files.iter().map(|path| [path.display().to_string(), String::new(), fate.into()]);
    let rows = [("the text of filtered Triggers", rows.filtered_triggers), ("the database's log", rows.log_rows)];
    let rows = rows.into_iter().filter(|(_, count)| *count > 0);
    let rows = rows.map(|(what, count)| [what.into(), format!("{count} rows"), fate.into()]);
    let stored = (*attachments > 0).then(|| ["stored attachments".into(), format!("{attachments} files"), fate.into()]);
    table(["WHAT", "SIZE", ""], directories.iter().map(row).chain(files).chain(rows).chain(stored)) + hint
}
