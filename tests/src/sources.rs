//! The words in which scenarios speak of Sources.

use concierge_ports::inbound::commands::NewSource;
use concierge_ports::inbound::intake::{Intake, Receipt};
use concierge_ports::outbound::source_kind::Flags;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::source::{AllowList, CommonConfig, Listed};
use concierge_ports::records::trigger::{Addressed, Event};
use serde_json::json;

use crate::World;

/// The secret of every Source that [`World::add_source`] adds.
pub const TOKEN: &str = "a-token-of-some-length";

/// It has the rooms `ops` and `quiet`, and lists those people and the bot `robot`.
pub fn new_source(kind: &str, id: &str, people: &[&str]) -> NewSource {
    let listed = |ids: &[&str]| ids.iter().map(|id| Listed { id: (*id).into() }).collect();
    let policy = AllowList { allowed: listed(people), bots: listed(&["robot"]) };
    NewSource {
        id: id.into(),
        kind: kind.into(),
        common: CommonConfig { token_file: Some("token".into()), has_token: true, policy, ..CommonConfig::default() },
        flags: Flags([("room".into(), vec!["ops".into(), "quiet".into()])].into()),
    }
}

/// An unaddressed message. Its Thread's key begins with its room, as in `ops:1`. A name that ends in `bot` is a bot's.
pub fn remark(id: &str, thread: &str, actor: &str, text: &str) -> Event {
    Event {
        id: id.into(),
        thread: thread.into(),
        actor: Some(actor.into()),
        human: !actor.ends_with("bot"),
        text: text.into(),
        address: json!({"room": thread.split(':').next(), "message": id}),
        ..Event::default()
    }
}

pub fn mention(id: &str, thread: &str, actor: &str, text: &str) -> Event {
    Event { addressed: Some(Addressed::Mention), ..remark(id, thread, actor, text) }
}

impl<S> World<S> {
    /// Adds or replaces a Source.
    pub async fn add_source(&self, kind: &str, id: &str, people: &[&str]) {
        self.outside.secrets.lock().unwrap().insert("token".into(), TOKEN.into());
        self.core.add_source(&new_source(kind, id, people)).await.unwrap();
    }

    /// Posts to a `chat` Source, and runs no duty.
    pub async fn receive(&self, source: &str, event: Event) -> Receipt {
        let access = self.core.door("chat", &format!("/chat/{source}")).await.unwrap().expect("an enabled Source");
        self.core.receive(&access, event, None).await.unwrap()
    }

    pub async fn post(&self, source: &str, event: Event) -> Receipt {
        let receipt = self.receive(source, event).await;
        self.settle().await;
        receipt
    }

    /// Posts what must open or reach one Ticket.
    pub async fn request(&self, source: &str, event: Event) -> TicketId {
        match self.post(source, event).await {
            Receipt { ticket_ids, .. } if ticket_ids.len() == 1 => ticket_ids[0].clone(),
            other => panic!("it did not reach one Ticket: {other:?}"),
        }
    }

    /// The code of each standing alert.
    pub async fn alerts(&self) -> Vec<String> {
        self.ports.store.alerts().await.unwrap().into_iter().map(|alert| alert.why).collect()
    }
}
