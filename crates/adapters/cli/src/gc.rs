//! `concierge gc`.

use std::path::PathBuf;
use std::time::Duration;

use concierge_ports::inbound::views::answers::{LeftRef, Leftover, Traces};
use concierge_ports::store::pruning::Pruned;
use serde::Serialize;

use super::Installation;
use super::output::{Output, disk_size, table};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only what ended at least this many days ago
    #[arg(long, value_name = "DAYS", default_value_t = 30)]
    older_than: u16,
    /// Remove them
    #[arg(long)]
    yes: bool,
    /// Only show them, which is the default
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
    #[serde(flatten)]
    traces: Traces,
    /// The size of the files, and of the directories that are not spared.
    bytes: u64,
}

pub async fn run(
    Installation { core, place }: &Installation,
    Arguments { older_than, yes, .. }: Arguments,
    output: Output,
) -> anyhow::Result<()> {
    let age = Duration::from_hours(24 * u64::from(older_than));
    let directories = core.gc_directories(age, yes).await?;
    let traces = core.gc_traces(age, yes).await?;
    let files = place.collect_files(age, false)?;
    let of_directories = directories.iter().filter(|it| it.spared.is_none()).map(|it| it.bytes);
    let bytes = files.iter().map(|path| place.bytes_at(path)).chain(of_directories).sum();
    let files = if yes { place.collect_files(age, true)? } else { files };
    let rows = core.gc_history(age, yes).await?;
    let attachments = core.gc_attachments(age, yes).await?;
    output.print(&Collection { removed: yes, directories, files, rows, attachments, traces, bytes }, as_text)
}

fn as_text(Collection { removed, directories, files, rows, attachments, traces, bytes }: &Collection) -> String {
    let done = |verb: &str| if *removed { verb.to_owned() } else { format!("would be {verb}") };
    let outcome = |spared: &Option<String>| spared.as_ref().map_or(done("removed"), |why| format!("spared: {why}"));
    let mut lines = Vec::new();
    for Leftover { path, bytes, spared, .. } in directories {
        lines.push([path.clone(), disk_size(*bytes), outcome(spared)]);
    }
    for LeftRef { name, spared, .. } in &traces.branches {
        lines.push([name.clone(), String::new(), outcome(spared)]);
    }
    lines.extend(files.iter().map(|path| [path.display().to_string(), String::new(), done("removed")]));
    for (what, count, unit, verb) in [
        ("the text of filtered Triggers", rows.filtered_triggers, "rows", "removed"),
        ("the database's log", rows.log_rows, "rows", "removed"),
        ("stored attachments", *attachments, "files", "removed"),
        ("workers' and reviewers' Sessions", traces.sessions, "Sessions", "archived by the engine"),
    ] {
        if count > 0 {
            lines.push([what.into(), format!("{count} {unit}"), done(verb)]);
        }
    }
    if lines.is_empty() {
        return "Nothing is old enough.".into();
    }
    let hint = if *removed { "" } else { "\n\nNothing was removed. Pass --yes to do it." };
    format!("{}\n\nTotal: {} {}.{hint}", table(["WHAT", "SIZE", ""], lines), disk_size(*bytes), done("freed"))
}
