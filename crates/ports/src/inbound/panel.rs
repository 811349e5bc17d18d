//! How the panel reaches the core.

use async_trait::async_trait;

use crate::inbound::panel_query::{Act, PanelQuery};
use crate::inbound::refusal::Error;
use crate::inbound::views::panel::page::PanelView;
use crate::inbound::views::panel::tickets::TicketTimeline;
use crate::records::ids::TicketId;

/// Whoever calls these has logged in as the operator.
#[async_trait]
pub trait Panel: Send + Sync {
    async fn view(&self, query: PanelQuery) -> Result<PanelView, Error>;
    async fn story(&self, ticket: &TicketId) -> Result<TicketTimeline, Error>;
    /// Refused, with [`Reason::ReadOnly`](crate::inbound::refusal::Reason::ReadOnly), unless `panelActions` is on.
    async fn act(&self, act: Act) -> Result<(), Error>;
}
