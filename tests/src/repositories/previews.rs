//! Previews that run nothing. The link of each is `http://<its id>.localhost/`.

use std::collections::BTreeMap;
use std::sync::MutexGuard;
use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::previews::{PreviewStatus, Previews};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::outbound::shell::CommandOutput;
use concierge_ports::records::ids::{CommitId, TicketId};

use super::FakeRepositories;

#[derive(Default)]
pub struct FakePreviews {
    /// The commit of each that was started and not stopped.
    pub running: BTreeMap<TicketId, String>,
    /// How many starts have begun.
    pub starts: u32,
    /// For how long nobody has opened any of them.
    pub idle: Duration,
    /// While set, the command has ended with that output.
    pub failure: Option<String>,
    /// While set, the command starts and does not answer yet.
    pub is_slow: bool,
}

impl FakeRepositories {
    pub fn previews(&self) -> MutexGuard<'_, FakePreviews> {
        self.previews.lock().unwrap()
    }
}

#[async_trait]
impl Previews for FakeRepositories {
    async fn start(
        &self,
        id: &TicketId,
        _: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<PreviewStatus, RepositoryError> {
        let is_slow = {
            let mut previews = self.previews();
            previews.running.insert(id.clone(), commit.to_string());
            previews.starts += 1;
            previews.idle = Duration::ZERO;
            previews.is_slow
        };
        self.hang_if(is_slow).await;
        Ok(self.status(id).await)
    }

    async fn status(&self, id: &TicketId) -> PreviewStatus {
        let previews = self.previews();
        match previews.failure.clone() {
            _ if !previews.running.contains_key(id) => PreviewStatus::Gone,
            Some(stderr) => {
                PreviewStatus::Ended(CommandOutput { exit_code: Some(1), stderr, ..CommandOutput::default() }, None)
            }
            None => PreviewStatus::Running { url: format!("http://{id}.localhost/"), idle: previews.idle },
        }
    }

    async fn stop(&self, id: &TicketId) {
        self.previews().running.remove(id);
    }
}
