//! What the operator asks about notes, and the answer.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codes;
use crate::records::note::Note;

codes! {
    "snake_case",
    #[derive(Default)]
    pub enum NoteAction {
        #[default]
        List,
        Add,
        Edit,
        /// Removes a note, or refuses a suggestion.
        Remove,
        /// Makes a suggestion a note. With a text, the note has that instead.
        Accept,
    }
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct NoteOrder {
    pub action: NoteAction,
    pub number: Option<u32>,
    pub text: Option<String>,
    /// For `Add`: its project, if it is not for all work. For `List`: only what applies to that project.
    pub project: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NotesView {
    /// What the order has done. It is empty for a list.
    pub message: String,
    pub notes: Vec<Note>,
    pub suggestions: Vec<Note>,
    /// How many characters the notes for one Ticket may have together, and the most that any Ticket gets now.
    pub room: usize,
    pub used: usize,
}
