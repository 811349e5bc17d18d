//! Work that arrives from outside, and the answers that go back.

mod assessor;
mod channels;
mod fencing;
mod gate;
mod leaks;
mod notifications;
mod polling;
mod secret_ids;
mod threads;
mod upgrade;

use concierge_ports::inbound::intake::Receipt;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::traits::{TicketQuery, TicketStore};
use concierge_tests::{FakeSession, World};

const CHAT: &str = "team";

/// One `chat` Source, which lists alice and bob.
async fn world(settings: Settings) -> World {
    let world = World::with(settings).await;
    world.add_source("chat", CHAT, &["alice", "bob"]).await;
    world
}

/// Oldest first.
async fn tickets(world: &World) -> Vec<Ticket> {
    let newest = world.store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX).await.unwrap();
    newest.into_iter().rev().collect()
}

/// The worker reads what waits for it, and reports.
async fn report(world: &World, ticket: &TicketId, state: ReportState, summary: &str) {
    world.worker(ticket, FakeSession::step);
    world.report(ticket, state, summary).await.unwrap();
}

/// The reason for a refusal, or else the outcome.
fn fate(receipt: Receipt) -> String {
    receipt.reason.unwrap_or(receipt.outcome.to_string())
}
