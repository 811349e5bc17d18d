//! Reading and writing the operator's notes as one document.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::note::Notebook;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreError;
use serde_json::json;

use crate::change::draft::Draft;
use crate::concierge::Concierge;

const KEY: &str = "notes";

/// The notes, and the text that they were read from.
pub struct Loaded {
    pub book: Notebook,
    stored: Option<String>,
}

impl Loaded {
    /// The Change fails if anybody has changed the notes since they were read.
    pub fn save(&self, draft: &mut Draft) {
        draft.write(Write::Replace {
            key: KEY.into(),
            before: self.stored.clone(),
            value: json!(self.book).to_string(),
        });
    }
}

impl Concierge {
    pub(crate) async fn load_notes(&self) -> Result<Loaded, Error> {
        let stored = self.store().remembered(KEY).await?;
        let book = stored
            .as_deref()
            .map(serde_json::from_str)
            .transpose()
            .map_err(|error| StoreError::Failed(format!("the notes are damaged: {error}")))?;
        Ok(Loaded { book: book.unwrap_or_default(), stored })
    }

    /// The notes for the Ticket's worker, planner or reviewer.
    pub(crate) async fn notes_for(&self, ticket: &Ticket) -> Result<Vec<String>, Error> {
        let project = ticket.state.checkout.as_ref().map(|checkout| checkout.project.as_str());
        Ok(self.load_notes().await?.book.texts_for(project))
    }
}
