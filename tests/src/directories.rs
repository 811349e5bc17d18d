//! Worker directories in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use async_trait::async_trait;
use concierge_ports::{Extent, TicketId, Workspace, WorkspaceError};

#[derive(Default)]
pub struct FakeDirectories(Mutex<BTreeMap<TicketId, BTreeSet<String>>>);

impl FakeDirectories {
    pub fn write(&self, ticket: &TicketId, name: &str) {
        self.0.lock().unwrap().get_mut(ticket).expect("the directory was prepared").insert(name.into());
    }

    pub fn files(&self, ticket: &TicketId) -> Vec<String> {
        self.0.lock().unwrap().get(ticket).into_iter().flatten().cloned().collect()
    }
}

#[async_trait]
impl Workspace for FakeDirectories {
    fn directory(&self, ticket: &TicketId) -> String {
        format!("/state/agent/{ticket}")
    }

    async fn prepare(&self, ticket: &TicketId, from: Option<&TicketId>) -> Result<(), WorkspaceError> {
        let copied = from.map(|from| self.files(from)).unwrap_or_default();
        self.0.lock().unwrap().entry(ticket.clone()).or_insert_with(|| copied.into_iter().collect());
        Ok(())
    }

    async fn fingerprint(&self, ticket: &TicketId) -> Result<u64, WorkspaceError> {
        Ok(self.files(ticket).len() as u64)
    }

    async fn names(&self, ticket: &TicketId) -> Result<Vec<String>, WorkspaceError> {
        Ok(self.files(ticket))
    }

    async fn tickets(&self) -> Result<Vec<TicketId>, WorkspaceError> {
        Ok(self.0.lock().unwrap().keys().cloned().collect())
    }

    async fn measure(&self, _: &TicketId) -> Result<Extent, WorkspaceError> {
        Ok(Extent::default())
    }

    async fn remove(&self, ticket: &TicketId) -> Result<(), WorkspaceError> {
        self.0.lock().unwrap().remove(ticket);
        Ok(())
    }

    async fn missing(&self, ticket: &TicketId, names: &[String]) -> Result<Vec<String>, WorkspaceError> {
        let files = self.files(ticket);
        Ok(names.iter().filter(|name| !files.contains(name)).cloned().collect())
    }
}
