//! One kind's Source in a World, with its far side.

use std::sync::Arc;

use concierge_domain::Concierge;
use concierge_ports::inbound::commands::NewSource;
use concierge_ports::outbound::source_kind::Flags;
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::source::Polling;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::traits::{Commits, TicketQuery, TicketStore};
use concierge_tests::{FakeSession, World, new_source};

use crate::{FarSide, Place};

pub const ID: &str = "under-test";

pub struct Rig<F> {
    pub far: F,
    pub world: World,
}

pub fn flags(pairs: &[(&str, String)]) -> Flags {
    let mut flags = Flags::default();
    pairs.iter().for_each(|(name, value)| flags.0.entry((*name).into()).or_default().push(value.clone()));
    flags
}

impl<F: FarSide> Rig<F> {
    /// The Source lists alice.
    pub async fn start() -> Self {
        let (far, mut world) = (F::start().await, World::new().await);
        // The far side keeps the real time, so this clock stays near it.
        world.clock.set(Timestamp(jiff::Timestamp::now().as_millisecond()));
        world.ports.kinds = vec![far.kind()];
        world.restart().await;
        let rig = Self { far, world };
        rig.use_secret(rig.far.secret());
        rig.world.core.add_source(&rig.source()).await.unwrap();
        rig
    }

    fn source(&self) -> NewSource {
        NewSource { flags: flags(&self.far.flags()), ..new_source(self.far.kind().name(), ID, &["alice"]) }
    }

    pub fn use_secret(&self, secret: &str) {
        self.world.outside.secrets.lock().unwrap().insert("token".into(), secret.into());
    }

    /// Takes in whatever was written. Adding a Source again keeps its checkpoint, and has it polled at once.
    pub async fn catch_up(&self) {
        self.world.core.add_source(&self.source()).await.unwrap();
        self.far.push(Arc::new(Concierge::new(self.world.ports.clone(), self.world.settings.clone()))).await;
        self.world.settle().await;
    }

    /// As after a crash between storing the events and storing the checkpoint.
    pub async fn lose_checkpoint(&self) {
        let lost = Write::MoveSource { id: ID.into(), cursor: None, health: None, polling: Some(Polling::default()) };
        self.world.store.commit(Change { writes: vec![lost] }).await.unwrap();
    }

    /// Newest first.
    pub async fn tickets(&self) -> Vec<Ticket> {
        self.world.store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX).await.unwrap()
    }

    /// alice asks on a new Thread. Returns that and the Ticket.
    pub async fn request(&self, text: &str) -> (String, TicketId) {
        let thread = self.far.write(Place::Watched, "alice", text);
        self.catch_up().await;
        (thread, self.tickets().await.remove(0).id)
    }

    pub async fn finish(&self, ticket: &TicketId, summary: &str) {
        self.world.worker(ticket, FakeSession::step);
        self.world.report(ticket, ReportState::Done, summary).await.unwrap();
    }

    pub async fn last_reply(&self) -> Outbound {
        self.world.core.deliveries(None, 1).await.unwrap().remove(0)
    }
}
