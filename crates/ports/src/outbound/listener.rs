//! A kind of Source that keeps a connection open, over which its events come as they happen.

use std::collections::BTreeMap;

use async_trait::async_trait;
use secrecy::SecretString;

use crate::records::source::Access;
use crate::records::trigger::Event;
use crate::why::Why;

/// The core as a listener sees it during one connection. If a call returns an error, the listener must disconnect.
#[async_trait]
pub trait Inbox: Send + Sync {
    /// Call this once the connection is open, and before the first event. It polls for the events that were missed.
    async fn connected(&self) -> Result<(), Why>;
    /// Returns once the event is on disk. Acknowledge the event to the service only after that.
    async fn receive(&self, event: Event) -> Result<(), Why>;
}

/// Among several hosts, one listens at a time.
#[async_trait]
pub trait Listener: Send + Sync {
    /// Opens one connection, and returns when it ends. The engine then calls it again: at once after `Ok`, and after a
    /// pause after an error. `secrets` are those that `SourceKind::secrets` names.
    async fn listen(
        &self,
        access: &Access,
        secrets: &BTreeMap<&'static str, SecretString>,
        inbox: &dyn Inbox,
    ) -> Result<(), Why>;
}
