//! `concierge note`.

use clap::Subcommand;
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::notes::{NoteAction, NoteOrder, NotesView};
use concierge_ports::records::note::Note;

use super::Installation;
use super::output::{Output, listed, table};
use super::user_file::text_or_input;

#[derive(Subcommand)]
pub enum Command {
    /// Add a note for later workers, planners and reviewers
    Add {
        /// A sentence or two, or - for standard input
        text: String,
        /// Give it only to work on this project
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
    },
    /// List the notes, and those that workers have suggested
    List {
        /// Only those that apply to this project
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
    },
    /// Replace a note's text
    Edit { number: u32, text: String },
    /// Remove a note, or refuse a suggestion
    Remove { number: u32 },
    /// Make a suggestion a note
    Accept {
        number: u32,
        /// Your own words, in place of the worker's
        text: Option<String>,
    },
}

pub async fn run(Installation { core, .. }: &Installation, command: Command, output: Output) -> anyhow::Result<()> {
    let (action, number, text, project) = match command {
        Command::Add { text, project } => (NoteAction::Add, None, Some(text), project),
        Command::List { project } => (NoteAction::List, None, None, project),
        Command::Edit { number, text } => (NoteAction::Edit, Some(number), Some(text), None),
        Command::Remove { number } => (NoteAction::Remove, Some(number), None, None),
        Command::Accept { number, text } => (NoteAction::Accept, Some(number), text, None),
    };
    let order = NoteOrder { action, number, text: text.map(text_or_input).transpose()?, project };
    let view = core.notes(&Caller::Operator, order).await?;
    output.print(&view, |view| if action == NoteAction::List { list(view) } else { view.message.clone() })
}

fn scope(note: &Note) -> String {
    note.project.clone().unwrap_or_else(|| "all work".into())
}

fn list(NotesView { notes, suggestions: suggested, room, used, .. }: &NotesView) -> String {
    let own = if notes.is_empty() {
        "No notes. Add one with `concierge note add TEXT`.".to_owned()
    } else {
        let rows = notes.iter().map(|note| [note.number.to_string(), scope(note), note.text.clone()]);
        format!("{}\nA Ticket gets up to {used} characters of notes, of {room}.", table(["NOTE", "FOR", "TEXT"], rows))
    };
    Vec::from_iter([own].into_iter().chain(suggestions(suggested))).join("\n\n")
}

/// The notes that wait for the operator's word. It is unset if there are none.
pub fn suggestions(suggested: &[Note]) -> Option<String> {
    let row = |note: &Note| {
        let mark = if note.is_outside { " (from outside)" } else { "" };
        [note.number.to_string(), scope(note), format!("{}{mark}", listed(&note.suggested_by)), note.text.clone()]
    };
    let table = table(["SUGGESTED NOTE", "FOR", "BY", "TEXT"], suggested.iter().map(row));
    let hint = "Keep one with `concierge note accept N`, or refuse it with `concierge note remove N`.";
    (!suggested.is_empty()).then(|| format!("{table}\n{hint}"))
}
