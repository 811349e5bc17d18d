//! The operator's standing notes.

mod briefs;
mod orders;
mod suggestions;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::notes::{NoteAction, NoteOrder, NotesView};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{NewReport, Tools};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::note::Note;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_tests::{ROUTER, World, session};

use crate::review::{on, settings};

/// It has the projects of the review scenarios, and the Source `team`, which lists alice.
async fn world() -> World {
    let world = World::with(Settings { concurrency: 9, ..settings() }).await;
    world.add_source("chat", "team", &["alice"]).await;
    world
}

async fn file_on(world: &World, project: &str) -> TicketId {
    let count = world.core.list(None, 0, 99).await.unwrap().len();
    world.open(&session(ROUTER), on(project, &format!("Paint wall {count}"))).await
}

fn adding(project: Option<&str>, text: &str) -> NoteOrder {
    NoteOrder { action: NoteAction::Add, number: None, text: Some(text.into()), project: project.map(Into::into) }
}

fn about(action: NoteAction, number: u32) -> NoteOrder {
    NoteOrder { action, number: Some(number), ..NoteOrder::default() }
}

async fn order(world: &World, order: NoteOrder) -> Result<NotesView, Error> {
    world.core.notes(&Caller::Operator, order).await
}

async fn listed(world: &World) -> NotesView {
    order(world, NoteOrder::default()).await.unwrap()
}

fn texts(notes: &[Note]) -> Vec<&str> {
    notes.iter().map(|note| note.text.as_str()).collect()
}

fn suggesting(ticket: &TicketId, note: &str) -> NewReport {
    NewReport {
        ticket_id: ticket.clone(),
        state: ReportState::Progress,
        summary: "Getting on".into(),
        note: Some(note.into()),
        ..NewReport::default()
    }
}

async fn suggest(world: &World, ticket: &TicketId, note: &str) {
    world.submit(suggesting(ticket, note)).await.unwrap();
}

/// The notes in the worker's latest brief.
fn given(world: &World, ticket: &TicketId) -> Vec<String> {
    let notes = world.brief(ticket)["operator_notes"]["notes"].clone();
    serde_json::from_value::<Option<_>>(notes).unwrap().unwrap_or_default()
}
