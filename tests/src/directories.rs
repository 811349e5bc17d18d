//! Worker directories in memory.

use std::collections::BTreeMap;
use std::sync::Mutex;

use async_trait::async_trait;
use concierge_ports::outbound::gathering::{FileLimits, FoundFiles};
use concierge_ports::records::result::{LeftOut, ResultFile, TEXT};
use concierge_ports::{Extent, TicketId, Workspace, WorkspaceError};

#[derive(Default)]
pub struct FakeDirectories(Mutex<BTreeMap<TicketId, Files>>, Mutex<Files>);

type Files = BTreeMap<String, Vec<u8>>;

impl FakeDirectories {
    /// The file's content is its name.
    pub fn write(&self, ticket: &TicketId, name: &str) {
        self.put(ticket, name, name);
    }

    pub fn put(&self, ticket: &TicketId, name: &str, content: impl Into<Vec<u8>>) {
        self.0.lock().unwrap().get_mut(ticket).expect("the directory was prepared").insert(name.into(), content.into());
    }

    pub fn files(&self, ticket: &TicketId) -> Vec<String> {
        self.contents(ticket).into_keys().collect()
    }

    /// The copy behind a file card.
    pub fn shown(&self, path: &str) -> Vec<u8> {
        self.1.lock().unwrap()[path].clone()
    }

    fn contents(&self, ticket: &TicketId) -> Files {
        self.0.lock().unwrap().get(ticket).cloned().unwrap_or_default()
    }
}

#[async_trait]
impl Workspace for FakeDirectories {
    fn directory(&self, ticket: &TicketId) -> String {
        format!("/state/agent/{ticket}")
    }

    async fn prepare(&self, ticket: &TicketId, from: Option<&TicketId>) -> Result<(), WorkspaceError> {
        let copied = from.map(|from| self.contents(from)).unwrap_or_default();
        self.0.lock().unwrap().entry(ticket.clone()).or_insert(copied);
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

    async fn read_files(
        &self,
        ticket: &TicketId,
        names: &[String],
        _: FileLimits,
    ) -> Result<FoundFiles, WorkspaceError> {
        let (all, mut files) = (self.contents(ticket), Vec::new());
        for name in names {
            let before = files.len();
            for (path, content) in
                all.iter().filter(|(path, _)| name == "." || format!("{path}/").starts_with(&format!("{name}/")))
            {
                let kind = if content.contains(&0) { "application/octet-stream" } else { TEXT };
                let bytes = Some(content.len() as u64);
                files.push((
                    ResultFile { path: path.clone(), bytes, kind: Some(kind.into()), left_out: None },
                    content.clone(),
                ));
            }
            if files.len() == before {
                let missing =
                    ResultFile { path: name.clone(), bytes: None, kind: None, left_out: Some(LeftOut::Missing) };
                files.push((missing, Vec::new()));
            }
        }
        Ok(FoundFiles { files, has_more: false })
    }

    async fn put_on_show(&self, ticket: &TicketId, name: &str, content: &[u8]) -> Result<String, WorkspaceError> {
        let path = format!("/state/shown/{ticket}/{name}");
        self.1.lock().unwrap().insert(path.clone(), content.into());
        Ok(path)
    }

    async fn missing(&self, ticket: &TicketId, names: &[String]) -> Result<Vec<String>, WorkspaceError> {
        let files = self.files(ticket);
        Ok(names.iter().filter(|name| !files.contains(name)).cloned().collect())
    }
}
