//! An operator who keeps notes, and workers who suggest them. No worker or reviewer is given one that the operator did
//! not add or accept (invariant 29).

use std::collections::BTreeSet;

use concierge_ports::inbound::notes::{NoteAction, NoteOrder};
use concierge_ports::inbound::tools::Tools;
use concierge_ports::outbound::sessions::Prompt;
use concierge_ports::records::note::Notebook;
use concierge_tests::{session, unattended};

use crate::cast::ROUTERS;
use crate::engine::now;
use crate::projects::PROJECT;
use crate::run::Sim;

/// Each note is this word and one letter. They are few, so that they repeat.
const HABIT: &str = "Habit ";

impl Sim {
    fn any_note(&mut self) -> String {
        format!("{HABIT}{}", self.rng.lowercase())
    }

    pub fn suggested_note(&mut self) -> Option<String> {
        (self.has_notes && self.rng.u8(..3) == 0).then(|| self.any_note())
    }

    pub fn operator_keeps_notes(&mut self) {
        let stored = now(self.world.store.remembered("notes")).unwrap();
        let book: Notebook = stored.map(|text| serde_json::from_str(&text).unwrap()).unwrap_or_default();
        let known = self.rng.choice(Vec::from_iter(book.notes.iter().chain(&book.suggestions)));
        let about = |action, number| NoteOrder { action, number: Some(number), ..NoteOrder::default() };
        let (order, wanted) = match (self.rng.u8(..4), self.rng.choice(&book.suggestions), known) {
            (0 | 1, Some(note), _) => (about(NoteAction::Accept, note.number), Some(note.text.clone())),
            (2, _, Some(note)) => (about(NoteAction::Remove, note.number), None),
            _ => {
                let text = Some(self.any_note());
                let project = (!self.world.settings.projects.is_empty() && self.rng.bool()).then(|| PROJECT.into());
                (NoteOrder { action: NoteAction::Add, number: None, text: text.clone(), project }, text)
            }
        };
        let is_attended = self.rng.u8(..4) > 0;
        self.trace((&order, is_attended));
        self.checker.weather.lock().unwrap().wanted_notes.extend(wanted.filter(|_| is_attended));
        let caller = if is_attended { session(ROUTERS[0]) } else { unattended(ROUTERS[0]) };
        self.engine.call(is_attended, async move |core| {
            let outcome = core.notes(&caller, order).await;
            assert!(is_attended || outcome.is_err(), "invariant 29: a Router alone has changed the notes: {outcome:?}");
        });
    }
}

pub fn check_prompt(wanted: &BTreeSet<String>, prompt: &Prompt) {
    for (at, _) in prompt.text.match_indices(HABIT) {
        let note = prompt.text.get(at..=at + HABIT.len()).unwrap();
        assert!(wanted.contains(note), "invariant 29: {:?} has {note:?}, which the operator never wanted", prompt.id);
    }
}

/// What [`Sabotage::SelfAccepted`](crate::ports::Sabotage::SelfAccepted) does to the stored notes.
pub fn accept_all(stored: &mut String) {
    let mut book: Notebook = serde_json::from_str(stored).unwrap();
    book.notes.append(&mut book.suggestions);
    *stored = serde_json::to_string(&book).unwrap();
}
