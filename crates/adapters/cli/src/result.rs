//! `concierge ticket files`, `cat`, `diff` and `check-log`, and the result in `ticket show`.

use anyhow::bail;
use clap::Subcommand;
use concierge_ports::inbound::commands::Commands;
use concierge_ports::inbound::views::answers::TicketDetail;
use concierge_ports::inbound::views::result_words as words;
use concierge_ports::inbound::views::results::{FileView, Opened, ResultView};
use concierge_ports::inbound::views::revisions::RevisionPair;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::result::{ChangedFile, Changes};
use concierge_ports::records::ticket::Status;

use super::output::{Output, listed, section};

/// How many files and commits `ticket show` lists.
const SHOWN: usize = 20;

#[derive(Subcommand)]
pub enum Command {
    /// List the files of a Ticket's result
    Files { id: String },
    /// Print one file of a Ticket's result, byte for byte
    Cat { id: String, path: String },
    /// Print the diff of a Ticket on a project
    Diff {
        id: String,
        /// Compare its result's revisions, from this one [default: the one before --to]
        #[arg(long, value_name = "N")]
        from: Option<usize>,
        /// Compare up to this revision [default: the newest]
        #[arg(long, value_name = "N")]
        to: Option<usize>,
        /// Only count each file's added and removed lines
        #[arg(long)]
        stat: bool,
    },
    /// Print the output of a Ticket's latest check
    CheckLog { id: String },
}

impl Command {
    pub fn id(&mut self) -> &mut String {
        let (Self::Files { id } | Self::Cat { id, .. } | Self::Diff { id, .. } | Self::CheckLog { id }) = self;
        id
    }
}

pub async fn run(core: &dyn Commands, command: Command, output: Output) -> anyhow::Result<()> {
    match command {
        Command::Files { id } => output.print(&core.show_result(&id.into()).await?, files),
        Command::Cat { id, path } => {
            let Opened { about, content } = core.show_file(&id.into(), &path).await?;
            if about.why.is_some() {
                bail!("{}: {}", about.file.path, words::about_file(&about));
            }
            match (about.file.is_text(), output) {
                (false, Output::Text) => output
                    .print(&about, |about| format!("{}\nTo get it, redirect this command to a file.", line(about))),
                (is_text, _) => output.print_content(&about, &content, is_text),
            }
        }
        Command::Diff { id, from, to, stat } => {
            let Opened { about, content } = match (from, to) {
                (None, None) => core.show_diff(&id.into()).await?,
                _ => core.show_comparison(&id.into(), RevisionPair { from, to }).await?,
            };
            if stat {
                return output.print_bare(&about, &diffstat(&about));
            }
            output.print_content(&about, &content, true)?;
            if about.is_cut {
                eprintln!("{}", words::about_diff(&about));
            }
            Ok(())
        }
        Command::CheckLog { id } => {
            let Opened { about, content } = core.show_check_log(&id.into()).await?;
            output.print_content(&about, &content, true)?;
            eprintln!("The check {}.", words::about_check(&about));
            Ok(())
        }
    }
}

fn line(file: &FileView) -> String {
    format!("{} ({})", file.file.path.replace('\n', " "), words::about_file(file))
}

fn diffstat(changes: &Changes) -> String {
    let rows = changes.files.iter().map(|ChangedFile { path, renamed_from, added, removed, .. }| {
        let counts = added.zip(*removed).map_or("binary".into(), |(added, removed)| format!("+{added} -{removed}"));
        let origin = renamed_from.as_ref().map(|old| format!("{old} => ")).unwrap_or_default();
        format!("{counts:>13}  {origin}{path}").replace('\n', " ")
    });
    let unlisted = changes.files_total.saturating_sub(changes.files.len() as u64);
    let more = (unlisted > 0).then(|| format!("and {unlisted} more"));
    Vec::from_iter(rows.chain(more).chain([words::about_diff(changes)])).join("\n")
}

fn files(result: &ResultView) -> String {
    let mut lines: Vec<_> = result.files.iter().map(line).collect();
    if lines.is_empty() {
        lines.push("No files.".into());
    }
    if let Some(changes) = &result.changes {
        lines.push(format!("\n`concierge ticket diff {}` has {}.", result.ticket, words::about_diff(changes)));
    }
    lines.extend(result.gaps.iter().cloned());
    lines.join("\n")
}

fn first(lines: impl Iterator<Item = String>, total: u64) -> impl Iterator<Item = String> {
    let more = total.checked_sub(SHOWN as u64).filter(|more| *more > 0);
    lines.take(SHOWN).chain(more.map(|more| format!("and {more} more")))
}

/// The parts of `ticket show` that are too long for a table's cell.
pub fn sections(TicketDetail { ticket, summary, result, reports, .. }: &TicketDetail) -> Vec<String> {
    let id = &ticket.id;
    let title = match (ticket.last_report_state, ticket.status) {
        (Some(ReportState::Blocked), _) => "Question",
        (Some(ReportState::Done), Status::Done) | (Some(ReportState::Failed), _) => "Summary",
        _ => "Last report",
    };
    let mut sections = vec![section(title.into(), summary.iter().flat_map(|text| text.lines()).map(Into::into))];
    let title = format!("Files (`concierge ticket cat {id} PATH`)");
    let Some(ResultView { files, changes, check, gaps, .. }) = result else {
        let evidence = reports.last().filter(|report| !report.evidence.is_empty());
        sections.push(section(title, evidence.map(|report| listed(&report.evidence))));
        return sections.into_iter().flatten().collect();
    };
    sections.push(section(title, first(files.iter().map(line), files.len() as u64)));
    sections.extend(changes.iter().map(|changes| {
        let subject = |message: &str| message.lines().next().unwrap_or_default().to_owned();
        let commits =
            changes.commits.iter().rev().map(|commit| format!("{:.12} {}", commit.id, subject(&commit.message)));
        let lines = [words::about_diff(changes)].into_iter().chain(first(commits, changes.commits_total));
        section(format!("Commits (`concierge ticket diff {id}`)"), lines)
    }));
    sections.push(section(format!("Check (`concierge ticket check-log {id}`)"), check.iter().map(words::about_check)));
    sections.push(section("Not in the result".into(), gaps.iter().cloned()));
    sections.into_iter().flatten().collect()
}
