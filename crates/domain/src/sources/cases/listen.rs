//! The Sources that keep a connection open.

use std::sync::PoisonError;

use async_trait::async_trait;
use concierge_ports::inbound::intake::Intake;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::listener::Inbox;
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::source::Source;
use concierge_ports::records::trigger::Event;
use concierge_ports::why::{self, Why};

use crate::concierge::Concierge;
use crate::text::scrub;

struct Connection<'a> {
    core: &'a Concierge,
    id: &'a SourceId,
}

impl Connection<'_> {
    /// Reads the Source again, since a connection lasts for hours.
    async fn source(&self) -> Result<Source, Why> {
        let source = self.core.source(self.id).await.map_err(|error| error.why())?;
        source.filter(|source| source.enabled).ok_or_else(why::source_just_disabled)
    }

    async fn poll(&self, problem: Option<Why>) -> Result<(), Why> {
        {
            let mut disconnected_sources =
                self.core.disconnected_sources.lock().unwrap_or_else(PoisonError::into_inner);
            disconnected_sources.remove(self.id);
            disconnected_sources.extend(problem.map(|problem| (self.id.clone(), problem)));
        }
        self.core.poll(&self.source().await?).await.map_err(|error| error.why())
    }
}

#[async_trait]
impl Inbox for Connection<'_> {
    async fn connected(&self) -> Result<(), Why> {
        self.poll(None).await
    }

    async fn receive(&self, event: Event) -> Result<(), Why> {
        let access = self.core.access(self.source().await?).await?;
        self.core.receive(&access, event, None).await.map(drop).map_err(|error| error.why())
    }
}

impl Concierge {
    /// The Sources to which this host is to be connected.
    pub async fn listening_sources(&self) -> Result<Vec<Source>, Error> {
        let mut sources = self.store().sources().await?;
        sources.retain(|source| source.enabled && self.kind(&source.kind).is_ok_and(|kind| kind.listener().is_some()));
        Ok(if sources.is_empty() || self.leads().await? { sources } else { Vec::new() })
    }

    /// Listens until the connection ends. An error holds no secret.
    pub async fn listen(&self, source: &Source) -> Result<(), Why> {
        let listener = self.kind(&source.kind)?.listener().ok_or_else(why::source_does_not_listen)?;
        let (access, secrets) = (self.access(source.clone()).await?, self.named_secrets(source).await?);
        let outcome = listener.listen(&access, &secrets, &Connection { core: self, id: &source.id }).await;
        outcome.map_err(|why| scrub::reason_without_secrets(&self.secret_memory.recall(), &why))
    }

    /// Shows the lost connection in the Source's health, and polls for the events that it would have brought.
    pub async fn cannot_listen(&self, id: &SourceId, why: &Why) -> Result<(), Why> {
        Connection { core: self, id }.poll(Some(why::source_disconnected(why))).await
    }
}
