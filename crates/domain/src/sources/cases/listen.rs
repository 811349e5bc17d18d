//! The Sources that keep a connection open.

use std::sync::PoisonError;

use async_trait::async_trait;
use concierge_ports::inbound::intake::Intake;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::listener::Inbox;
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::source::Source;
use concierge_ports::records::trigger::Event;

use crate::concierge::Concierge;

struct Line<'a> {
    core: &'a Concierge,
    id: &'a SourceId,
}

impl Line<'_> {
    /// As it is now, since a connection lasts for hours.
    async fn source(&self) -> Result<Source, String> {
        let source = self.core.source(self.id).await.map_err(|error| error.to_string())?;
        source.filter(|source| source.enabled).ok_or_else(|| "the Source was just disabled".into())
    }

    async fn poll(&self, problem: Option<String>) -> Result<(), String> {
        {
            let mut disconnected_sources =
                self.core.disconnected_sources.lock().unwrap_or_else(PoisonError::into_inner);
            disconnected_sources.remove(self.id);
            disconnected_sources.extend(problem.map(|problem| (self.id.clone(), problem)));
        }
        self.core.poll(&self.source().await?).await.map_err(|error| error.to_string())
    }
}

#[async_trait]
impl Inbox for Line<'_> {
    async fn connected(&self) -> Result<(), String> {
        self.poll(None).await
    }

    async fn receive(&self, event: Event) -> Result<(), String> {
        let access = self.core.access(self.source().await?).await?;
        self.core.receive(&access, event, None).await.map(drop).map_err(|error| error.to_string())
    }
}

impl Concierge {
    /// Those to which this host is to be connected.
    pub async fn listening_sources(&self) -> Result<Vec<Source>, Error> {
        let mut sources = self.store().sources().await?;
        sources.retain(|source| source.enabled && self.kind(&source.kind).is_ok_and(|kind| kind.listener().is_some()));
        Ok(if sources.is_empty() || self.leads().await? { sources } else { Vec::new() })
    }

    /// Lasts for one connection. An error holds no secret.
    pub async fn listen(&self, source: &Source) -> Result<(), String> {
        let listener = self.kind(&source.kind)?.listener().ok_or("this kind of Source does not listen")?;
        let (access, secrets) = (self.access(source.clone()).await?, self.named_secrets(source).await?);
        let outcome = listener.listen(&access, &secrets, &Line { core: self, id: &source.id }).await;
        outcome.map_err(|why| self.draft().scrubbed(&why))
    }

    /// Shows that in the Source's health, and polls for what the connection would have brought.
    pub async fn cannot_listen(&self, id: &SourceId, why: &str) -> Result<(), String> {
        Line { core: self, id }.poll(Some(format!("it has no connection: {why}"))).await
    }
}
