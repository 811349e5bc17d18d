//! Running a result's commit in the sandbox, where the operator's browser can reach it.

use std::time::Duration;

use async_trait::async_trait;

use crate::outbound::repositories::{CloneSite, RepositoryError};
use crate::outbound::shell::CommandOutput;
use crate::records::ids::{CommitId, TicketId};
use crate::why::Why;

/// A preview lives no longer than the engine that has started it. `id` names the preview, and may differ from the
/// Ticket of the site.
#[async_trait]
pub trait Previews: Send + Sync {
    /// Runs the project's `setup` and then its `preview` in a copy of the commit, in place of any earlier preview with
    /// that id. Returns once the command answers on its port, or has ended. The link shares no cookie with the Harness.
    async fn start(
        &self,
        id: &TicketId,
        site: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<PreviewStatus, RepositoryError>;

    async fn status(&self, id: &TicketId) -> PreviewStatus;

    /// Ends the command, closes the link and removes the copy, whichever of them exist.
    async fn stop(&self, id: &TicketId);
}

#[derive(Clone, Debug)]
pub enum PreviewStatus {
    Running {
        url: String,
        /// The time since the latest request to the link, or since the start.
        idle: Duration,
    },
    /// `setup` has failed, or the command has ended or never answered. It may come with advice.
    Ended(CommandOutput, Option<Why>),
    /// This engine runs no such preview.
    Gone,
}
