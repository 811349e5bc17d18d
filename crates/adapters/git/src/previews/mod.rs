//! The Previews port: a copy of a commit, the project's server in it, and a link to that server.

mod folder;
mod server;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::links::Links;
use concierge_ports::outbound::previews::{PreviewStatus, Previews};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::outbound::shell::Shell;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::ticket::Permission;
use concierge_ports::why;
use concierge_workdir::layout;

use self::folder::Folder;
pub use self::folder::discard_left_previews;
use self::server::Server;
use crate::checks::{log, strict, trees};
use crate::git::{failed, is_commit_name};
use crate::sandboxed::SandboxedCopy;
use crate::working_copy::{self, Start};

const MOST_AT_ONCE: usize = 4;
/// How long a server may take to answer, unless the limit for commands is shorter.
const PATIENCE: Duration = Duration::from_mins(3);

pub struct PreviewServers {
    root: PathBuf,
    shell: Arc<dyn Shell>,
    links: Arc<dyn Links>,
    /// The servers that have answered. Until then `start` owns a server, so that a dropped start leaves nothing.
    servers: Mutex<BTreeMap<TicketId, Server>>,
}

impl PreviewServers {
    pub fn new(state_dir: &Path, shell: Arc<dyn Shell>, links: Arc<dyn Links>) -> Self {
        Self { root: layout::root(state_dir), shell, links, servers: Mutex::default() }
    }

    fn servers(&self) -> MutexGuard<'_, BTreeMap<TicketId, Server>> {
        self.servers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// If too many servers run, one that has ended gives way, or else the one that has been idle for longest.
    fn keep(&self, id: &TicketId, server: Server) {
        let mut servers = self.servers();
        let least_used = servers.iter().max_by_key(|(_, other)| match other.status() {
            PreviewStatus::Running { idle, .. } => idle,
            PreviewStatus::Ended(..) | PreviewStatus::Gone => Duration::MAX,
        });
        if let Some(other) = least_used.map(|(other, _)| other.clone()).filter(|_| servers.len() >= MOST_AT_ONCE) {
            servers.remove(&other);
        }
        servers.insert(id.clone(), server);
    }
}

#[async_trait]
impl Previews for PreviewServers {
    async fn start(
        &self,
        id: &TicketId,
        site: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<PreviewStatus, RepositoryError> {
        self.stop(id).await;
        let not_configured = || RepositoryError::Unusable(why::preview_not_configured(&site.checkout.project));
        let command = site.project.preview.as_deref().ok_or_else(not_configured)?;
        if !is_commit_name(commit) {
            return Err(failed(why::branch_has_no_commit()));
        }
        // A build must write files, even if the Ticket's worker is read-only.
        let site = CloneSite { permission: site.permission.max(Permission::WorkspaceWrite), ..site };
        let folder = Folder::new(&self.root, id, self.shell.clone());
        let copy = SandboxedCopy { shell: &*self.shell, directory: folder.path().into(), site, borrows_as: None };
        working_copy::make(&copy, &Start::at(commit)).await?;
        trees::fill_sparse_tree(&copy, commit).await?;

        if let Some(setup) = &site.project.setup {
            let mut ran = copy.run(Stage::Setup, folder.path(), &for_shell(setup)).await?;
            if !ran.succeeded() {
                server::add_log(&mut ran, folder.path()).await;
                return Ok(PreviewStatus::Ended(ran, Some(why::preview_setup_failed())));
            }
        }
        let link = self.links.open(folder.port()).map_err(|error| failed(why::link_not_opened(error)))?;
        let call = copy.project_call(&for_shell(command), folder.path(), false);
        let server = Server::start(self.shell.clone(), call, link, folder);
        let status = server.wait_for_answer(PATIENCE.min(site.limit)).await;
        if matches!(status, PreviewStatus::Running { .. }) {
            self.keep(id, server);
        }
        Ok(status)
    }

    async fn status(&self, id: &TicketId) -> PreviewStatus {
        self.servers().get(id).map_or(PreviewStatus::Gone, Server::status)
    }

    async fn stop(&self, id: &TicketId) {
        self.servers().remove(id);
    }
}

fn for_shell(lines: &str) -> String {
    log::with_log_file(&strict::command(lines))
}
