//! A kind of Source that keeps a connection open, over which its events come as they happen.

use std::collections::BTreeMap;

use async_trait::async_trait;
use secrecy::SecretString;

use crate::records::source::Access;
use crate::records::trigger::Event;
use crate::why::Why;

/// The core, for the length of one connection. After an error, the listener hangs up.
#[async_trait]
pub trait Inbox: Send + Sync {
    /// Call it once the connection stands, and before the first event. It polls for what was missed.
    async fn connected(&self) -> Result<(), Why>;
    /// Returns once the event is on disk. Acknowledge it only then.
    async fn receive(&self, event: Event) -> Result<(), Why>;
}

/// Among several hosts, one listens at a time.
#[async_trait]
pub trait Listener: Send + Sync {
    /// Returns when the connection ends, and is then called again: at once if the service asked for that, and after a
    /// pause if it gives an error. `secrets` are those of `SourceKind::secrets`.
    async fn listen(
        &self,
        access: &Access,
        secrets: &BTreeMap<&'static str, SecretString>,
        inbox: &dyn Inbox,
    ) -> Result<(), Why>;
}
