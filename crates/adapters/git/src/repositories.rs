//! The state that the adapter's four ports share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use concierge_ports::outbound::repositories::CloneSite;
use concierge_ports::outbound::shell::Shell;
use concierge_ports::records::ids::TicketId;
use concierge_workdir::layout;

use crate::checks::trees::Trees;
use crate::sandboxed::SandboxedCopy;

/// Implements `Clones`, `Checks`, `Remotes` and `Landings`. Use one instance for all four, since checks and landings
/// take turns in the same check trees.
pub struct Repositories {
    /// The folder that holds the clones and the check trees.
    pub(crate) root: PathBuf,
    pub(crate) trees: Trees,
    shell: Arc<dyn Shell>,
}

impl Repositories {
    pub fn new(state_dir: &Path, shell: Arc<dyn Shell>) -> Self {
        Self { root: layout::root(state_dir), trees: Trees::default(), shell }
    }

    pub(crate) fn directory(&self, ticket: &TicketId) -> PathBuf {
        self.root.join(ticket.as_str())
    }

    /// Returns the clone of the site's Ticket, as a place to run commands in.
    pub(crate) fn clone_of<'a>(&'a self, site: CloneSite<'a>) -> SandboxedCopy<'a> {
        SandboxedCopy { shell: &*self.shell, directory: self.directory(site.ticket), site, borrows_as: None }
    }
}
