//! Loading and storing the notes, for the operator's orders and for workers' suggestions.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::notes::{NoteAction, NoteOrder, NotesView};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::note::{Note, Notebook};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::concierge::{Concierge, retrying};
use crate::limits;
use crate::notes::notebook;
use crate::text::fence;
use crate::ticket::{holds, outside};

impl Concierge {
    pub(crate) async fn list_notes(&self, project: Option<&str>) -> Result<NotesView, Error> {
        Ok(view(self.load_notes().await?.book, project, String::new()))
    }

    pub(crate) async fn take_note_order(&self, caller: &Caller, mut order: NoteOrder) -> Result<NotesView, Error> {
        let is_router = self.as_router(caller).await?.is_some();
        if let Some(name) = &mut order.project {
            match self.projects().await?.into_keys().find(|known| known.eq_ignore_ascii_case(name.trim())) {
                Some(known) => *name = known,
                None => self.require_known_project(Some(name)).await?,
            }
        }
        if order.action == NoteAction::List {
            let mut listed = self.list_notes(order.project.as_deref()).await?;
            for suggestion in listed.suggestions.iter_mut().filter(|suggestion| is_router && suggestion.is_outside) {
                suggestion.text = fence::wrap("an outside Ticket", &suggestion.text);
            }
            return Ok(listed);
        }
        holds::require_operator(caller.is_attended(), &why::to_change_notes())?;
        self.scrub(&mut order.text).await?;
        retrying(|| async {
            let mut loaded = self.load_notes().await?;
            let mut draft = self.draft();
            let message = apply(&draft, &mut loaded.book, &order)?;
            loaded.save(&mut draft);
            draft.log_general(LogKind::NoteChanged, Why::quote(&message));
            self.commit(draft).await?;
            Ok(view(loaded.book, None, message))
        })
        .await
    }

    /// Keeps later notices from offering a suggestion that the operator has decided on.
    pub(crate) async fn forget_settled_suggestion(&self, ticket: &mut Ticket) -> Result<(), Error> {
        if let Some((number, _)) = &ticket.state.suggested_note
            && self.load_notes().await?.book.suggestions.iter().all(|note| note.number != *number)
        {
            ticket.state.suggested_note = None;
        }
        Ok(())
    }

    /// Keeps a worker's suggestion for the operator. It is for the Ticket's project, or for all work if it has none.
    pub(crate) async fn suggest_note(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        written: &str,
    ) -> Result<(), Error> {
        let text = notebook::checked_text(written)?;
        let project = ticket.state.checkout.as_ref().map(|checkout| checkout.project.clone());
        let note = Note {
            project,
            text: text.clone(),
            at: draft.now,
            is_outside: outside::is_outside(ticket),
            ..Note::default()
        };
        let mut loaded = self.load_notes().await?;
        let before = loaded.book.clone();
        match notebook::suggest(&mut loaded.book, note, &ticket.id) {
            Ok(Some(number)) => {
                draft.log(LogKind::NoteSuggested, &ticket.id, Why::quote(&text));
                ticket.state.suggested_note = Some((number, text));
            }
            Ok(None) => {}
            Err(why) => draft.log(LogKind::NoteSuggested, &ticket.id, why),
        }
        if loaded.book != before {
            loaded.save(draft);
        }
        Ok(())
    }
}

/// Returns what it has done, in a sentence.
fn apply(draft: &Draft, book: &mut Notebook, order: &NoteOrder) -> Result<String, Error> {
    let text = || notebook::checked_text(order.text.as_deref().unwrap_or_default());
    if order.action == NoteAction::Add {
        let note = Note { project: order.project.clone(), text: text()?, at: draft.now, ..Note::default() };
        let scope = order.project.as_deref().map_or("all work".into(), |project| format!("work on {project}"));
        return Ok(format!("Note {} applies to {scope} from each worker's next round on.", notebook::put(book, note)?));
    }
    let number = order.number.ok_or_else(|| Error::Invalid(why::value_required("number")))?;
    let note = notebook::find(book, number)?;
    if order.action == NoteAction::Remove {
        notebook::remove(book, &note);
        return Ok(format!("Note {number} is removed, and will not be suggested again."));
    }
    let text = if order.action == NoteAction::Accept && order.text.is_none() { note.text.clone() } else { text()? };
    let number = notebook::put(book, Note { text: text.clone(), at: draft.now, ..note })?;
    Ok(format!("Note {number} now says: {text}"))
}

fn view(book: Notebook, project: Option<&str>, message: String) -> NotesView {
    let used = notebook::used(&book);
    let shown =
        |notes: Vec<Note>| notes.into_iter().filter(|note| project.is_none() || note.applies_to(project)).collect();
    NotesView {
        message,
        notes: shown(book.notes),
        suggestions: shown(book.suggestions),
        room: limits::NOTES_CHARS,
        used,
    }
}
