//! How an event from outside reaches the core.

use async_trait::async_trait;

use crate::codes;
use crate::inbound::refusal::Error;
use crate::records::ids::{SourceId, TicketId, TriggerId};
use crate::records::source::Access;
use crate::records::trigger::Event;
use crate::why::Why;

codes! { "snake_case",
    pub enum IntakeOutcome { Stored, Duplicate, Filtered, Own }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub outcome: IntakeOutcome,
    pub trigger_id: TriggerId,
    /// The Tickets that it opened or reached.
    pub ticket_ids: Vec<TicketId>,
    pub reason: Option<String>,
}

/// For kinds that are posted to.
#[async_trait]
pub trait Intake: Send + Sync {
    /// The enabled Source of that kind whose endpoint holds the path. [`Error::Invalid`] means that its secret or its
    /// config cannot be used, so that everyone is refused.
    async fn door(&self, kind: &str, path: &str) -> Result<Option<Access>, Error>;
    /// Returns once the Trigger, all that follows from it and the cursor are on disk.
    async fn receive(&self, access: &Access, event: Event, cursor: Option<String>) -> Result<Receipt, Error>;
    /// Counts a request that was turned away. `why` must hold nothing of it.
    fn refused(&self, source: &SourceId, why: Why);
}
