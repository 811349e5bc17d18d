//! Worker directories in memory.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use concierge_ports::outbound::gathering::{FileLimits, FoundFiles};
use concierge_ports::outbound::workspace::{DiskSpace, Extent, Workspace, WorkspaceError};
use concierge_ports::records::attachment::{ATTACHED, FileSource};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::result::{LeftOut, ResultFile, TEXT};

use crate::FakeRepositories;

/// How a picture begins.
pub const PNG: &[u8] = b"\x89PNG\0";

/// The Tickets' files, those outside their directories, how much of the disk's 100 GB is taken, and the clones.
pub struct FakeDirectories(Mutex<BTreeMap<TicketId, Files>>, Mutex<Files>, Mutex<u64>, Arc<FakeRepositories>);

const DISK_BYTES: u64 = 100_000_000_000;

type Files = BTreeMap<String, Vec<u8>>;

impl FakeDirectories {
    pub(crate) fn holding(clones: &Arc<FakeRepositories>) -> Arc<Self> {
        Arc::new(Self(Mutex::default(), Mutex::default(), Mutex::default(), clones.clone()))
    }

    /// The file's content is its name.
    pub fn write(&self, ticket: &TicketId, name: &str) {
        self.put(ticket, name, name);
    }

    pub fn put(&self, ticket: &TicketId, name: &str, content: impl Into<Vec<u8>>) {
        self.0.lock().unwrap().get_mut(ticket).expect("the directory was prepared").insert(name.into(), content.into());
    }

    pub fn content(&self, ticket: &TicketId, name: &str) -> Option<Vec<u8>> {
        self.0.lock().unwrap().get(ticket)?.get(name).cloned()
    }

    pub fn delete(&self, ticket: &TicketId, name: &str) {
        self.0.lock().unwrap().get_mut(ticket).and_then(|files| files.remove(name)).expect("the file is there");
    }

    /// A file of the operator's on this host.
    pub fn offer(&self, name: &str, content: &[u8]) -> FileSource {
        let mut outside = self.1.lock().unwrap();
        let path = format!("/home/{}", outside.len());
        outside.insert(path.clone(), content.into());
        FileSource::Given { path, name: name.into() }
    }

    pub fn leave_free(&self, megabytes: u64) {
        *self.2.lock().unwrap() = DISK_BYTES - megabytes * 1_000_000;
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
    fn root(&self) -> String {
        "/state/agent".into()
    }

    fn directory(&self, ticket: &TicketId) -> String {
        format!("/state/agent/{ticket}")
    }

    fn annex(&self, ticket: &TicketId) -> String {
        format!("/state/agent/.borrowed/{ticket}")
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
        self.3.trees.lock().unwrap().remove(ticket);
        Ok(())
    }

    async fn disk_space(&self) -> Result<DiskSpace, WorkspaceError> {
        Ok(DiskSpace { free: DISK_BYTES - *self.2.lock().unwrap(), total: DISK_BYTES })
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

    async fn read_source(&self, source: &FileSource, _: FileLimits) -> Result<FoundFiles, WorkspaceError> {
        let (FileSource::Given { path, .. } | FileSource::Inside { path, .. }) = source;
        let content = self.1.lock().unwrap().get(path).cloned();
        let left_out = content.is_none().then_some(LeftOut::Missing);
        let content = content.unwrap_or_default();
        let binary = if content.starts_with(PNG) { "image/png" } else { "application/octet-stream" };
        let kind = Some(if content.contains(&0) { binary } else { TEXT }.into());
        let file = ResultFile { path: source.name().into(), bytes: Some(content.len() as u64), kind, left_out };
        Ok(FoundFiles { files: vec![(file, content)], has_more: false })
    }

    async fn attach(&self, ticket: &TicketId, name: &str, content: Vec<u8>) -> Result<(), WorkspaceError> {
        self.put(ticket, &format!("{ATTACHED}/{name}"), content);
        Ok(())
    }

    async fn write_preview(&self, ticket: &TicketId, name: &str, content: &[u8]) -> Result<String, WorkspaceError> {
        let path = format!("/state/shown/{ticket}/{name}");
        self.1.lock().unwrap().insert(path.clone(), content.into());
        Ok(path)
    }

    async fn missing(&self, ticket: &TicketId, names: &[String]) -> Result<Vec<String>, WorkspaceError> {
        let files = self.files(ticket);
        Ok(names.iter().filter(|name| !files.contains(name)).cloned().collect())
    }
}
