//! The operator's notes for workers, planners and reviewers, and the notes that workers have suggested.

use serde::{Deserialize, Serialize};

use crate::records::ids::TicketId;
use crate::records::time::Timestamp;

/// A store keeps this as one JSON document.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notebook {
    /// The last number that a note or a suggestion has got.
    pub last_number: u32,
    /// Oldest first.
    pub notes: Vec<Note>,
    /// These reach no worker and no reviewer until the operator accepts them.
    pub suggestions: Vec<Note>,
    /// Digests of what the operator has refused or removed, so that it is not suggested again.
    pub refused: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(default, rename_all = "camelCase")]
pub struct Note {
    pub number: u32,
    /// Unset if it is for all work.
    pub project: Option<String>,
    pub text: String,
    pub at: Timestamp,
    /// The first of the Tickets whose workers have suggested it.
    pub suggested_by: Vec<TicketId>,
    /// Whether only outside Tickets have suggested it.
    pub is_outside: bool,
}

impl Note {
    pub fn applies_to(&self, project: Option<&str>) -> bool {
        self.project.as_deref().is_none_or(|own| project.is_some_and(|project| project.eq_ignore_ascii_case(own)))
    }
}

impl Notebook {
    /// The texts that a Ticket on that project gets. Those for all work come first, so that briefs begin alike.
    pub fn texts_for(&self, project: Option<&str>) -> Vec<String> {
        let mut notes: Vec<_> = self.notes.iter().filter(|note| note.applies_to(project)).collect();
        notes.sort_by_key(|note| note.project.is_some());
        notes.into_iter().map(|note| note.text.clone()).collect()
    }
}
