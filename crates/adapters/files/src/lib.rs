//! The Workspace port: workers' directories as plain files, with their attachments and evidence.

mod attachments;
mod disk;
mod evidence;
mod previews;
mod scan;

use std::io;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use concierge_ports::outbound::gathering::{FileLimits, FoundFiles};
use concierge_ports::outbound::workspace::{DiskSpace, Extent, Workspace, WorkspaceError};
use concierge_ports::records::attachment::FileSource;
use concierge_ports::records::ids::TicketId;
use concierge_ports::why;
use concierge_workdir::layout::{self, ANNEXES, CHECK_TREE_PREFIX, PREVIEW_PREFIX};
use concierge_workdir::{blocking, copy, remove, usage, why_failed};
pub use previews::root as previews_root;

pub struct Directories {
    root: PathBuf,
    previews: PathBuf,
}

impl Directories {
    pub fn new(state_dir: &Path) -> Self {
        Self { root: layout::root(state_dir), previews: previews::root(state_dir) }
    }

    fn path(&self, ticket: &TicketId) -> PathBuf {
        self.root.join(ticket.as_str())
    }

    /// As [`in_folder`], for the Ticket's directory.
    async fn within<T: Send + 'static>(
        &self,
        ticket: &TicketId,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> Result<T, WorkspaceError> {
        in_folder(self.path(ticket), work).await
    }
}

/// Runs blocking file operations on a folder, and names that folder in any error.
async fn in_folder<T: Send + 'static>(
    folder: PathBuf,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T, WorkspaceError> {
    let name = folder.to_string_lossy().into_owned();
    blocking(move || work(&folder)).await.map_err(|error| match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => WorkspaceError::Full(name),
        _ => WorkspaceError::Failed(why::labelled(name, why_failed(&error))),
    })
}

#[async_trait]
impl Workspace for Directories {
    fn root(&self) -> String {
        self.root.to_string_lossy().into_owned()
    }

    fn directory(&self, ticket: &TicketId) -> String {
        self.path(ticket).to_string_lossy().into_owned()
    }

    fn annex(&self, ticket: &TicketId) -> String {
        layout::annex(&self.path(ticket)).to_string_lossy().into_owned()
    }

    async fn prepare(&self, ticket: &TicketId, from: Option<&TicketId>) -> Result<(), WorkspaceError> {
        let from = from.map(|from| self.path(from));
        self.within(ticket, move |directory| match from.filter(|from| from.exists() && !directory.exists()) {
            Some(from) => copy::whole(&from, directory),
            None => std::fs::create_dir_all(directory),
        })
        .await
    }

    async fn fingerprint(&self, ticket: &TicketId) -> Result<u64, WorkspaceError> {
        self.within(ticket, |directory| Ok(scan::fingerprint(directory))).await
    }

    async fn names(&self, ticket: &TicketId) -> Result<Vec<String>, WorkspaceError> {
        self.within(ticket, |directory| Ok(scan::names(directory))).await
    }

    async fn tickets(&self) -> Result<Vec<TicketId>, WorkspaceError> {
        in_folder(self.root.clone(), |root| {
            let is_ticket_directory = |name: &String| {
                name != ANNEXES && !name.starts_with(CHECK_TREE_PREFIX) && !name.starts_with(PREVIEW_PREFIX)
            };
            Ok(scan::names(root).into_iter().filter(is_ticket_directory).map(Into::into).collect())
        })
        .await
    }

    async fn measure(&self, ticket: &TicketId) -> Result<Extent, WorkspaceError> {
        self.within(ticket, usage::measure).await
    }

    async fn remove(&self, ticket: &TicketId) -> Result<(), WorkspaceError> {
        self.within(ticket, remove::with_annex).await
    }

    async fn disk_space(&self) -> Result<DiskSpace, WorkspaceError> {
        in_folder(self.root.clone(), disk::space).await
    }

    async fn read_files(
        &self,
        ticket: &TicketId,
        names: &[String],
        limits: FileLimits,
    ) -> Result<FoundFiles, WorkspaceError> {
        let names = names.to_vec();
        self.within(ticket, move |directory| evidence::gather(directory, &names, limits)).await
    }

    async fn read_source(&self, source: &FileSource, limits: FileLimits) -> Result<FoundFiles, WorkspaceError> {
        let source = source.clone();
        blocking(move || attachments::read(&source, limits))
            .await
            .map_err(|error| WorkspaceError::Failed(why_failed(&error)))
    }

    async fn attach(&self, ticket: &TicketId, name: &str, content: Vec<u8>) -> Result<(), WorkspaceError> {
        let name = name.to_owned();
        self.within(ticket, move |directory| attachments::write(directory, &name, &content)).await
    }

    async fn write_preview(&self, ticket: &TicketId, name: &str, content: &[u8]) -> Result<String, WorkspaceError> {
        let folder = self.previews.join(ticket.as_str());
        let name = name.to_owned();
        let content = content.to_vec();
        self.within(ticket, move |_| Ok(previews::write(&folder, &name, &content)?.to_string_lossy().into())).await
    }

    async fn missing(&self, ticket: &TicketId, names: &[String]) -> Result<Vec<String>, WorkspaceError> {
        let mut names = names.to_vec();
        self.within(ticket, move |directory| {
            let Ok(directory) = directory.canonicalize() else { return Ok(names) };
            let is_inside = |path: PathBuf| path.starts_with(&directory) && path != directory;
            names.retain(|name| !directory.join(name).canonicalize().is_ok_and(is_inside));
            Ok(names)
        })
        .await
    }
}
