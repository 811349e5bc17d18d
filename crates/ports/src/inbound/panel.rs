//! How the panel reaches the core.

use std::sync::Arc;

use async_trait::async_trait;

use crate::inbound::notes::{NoteOrder, NotesView};
use crate::inbound::panel_query::{Act, PanelQuery, Receipt, Undo};
use crate::inbound::projects::{ProjectOrder, ProjectsView};
use crate::inbound::refusal::Error;
use crate::inbound::stats::{Stats, StatsQuery};
use crate::inbound::tools::{Ask, ScheduleOrder};
use crate::inbound::views::panel::outside::{DecisionPage, TriggerPage};
use crate::inbound::views::panel::page::PanelView;
use crate::inbound::views::panel::review::TicketPage;
use crate::inbound::views::results::ResultView;
use crate::inbound::views::revisions::{Comparison, RevisionPair};
use crate::records::ids::{SourceId, TicketId};
use crate::records::result::ResultPart;
use crate::records::trigger::Place;
use crate::why::Locale;

/// Whoever calls these has logged in as the operator.
#[async_trait]
pub trait Panel: Reviewing {
    async fn view(&self, query: PanelQuery) -> Result<PanelView, Error>;
    async fn figures(&self, query: StatsQuery) -> Result<Stats, Error>;
    /// Refused, with [`Reason::ReadOnly`](crate::inbound::refusal::Reason::ReadOnly), unless `panelActions` is on.
    async fn act(&self, act: Act) -> Result<Option<Undo>, Error>;
    /// Refused as [`Panel::act`] is.
    async fn undo(&self, undo: Undo) -> Result<(), Error>;
    async fn can_undo(&self, undo: Undo) -> Result<bool, Error>;
    /// The core for one request. It stores a receipt with the request's effect, and fails if the key has one.
    fn for_key(&self, key: &str) -> Arc<dyn Panel>;
    async fn receipt(&self, key: &str) -> Result<Option<Receipt>, Error>;
    /// How many Tickets, suggested notes and alerts wait for the operator.
    async fn waiting_count(&self) -> Result<u64, Error>;
    /// Anything but a list is refused as [`Panel::act`] is.
    async fn manage_notes(&self, order: NoteOrder) -> Result<NotesView, Error>;
    /// Anything but a list is refused as [`Panel::act`] is.
    async fn manage_projects(&self, order: ProjectOrder) -> Result<ProjectsView, Error>;
    /// Refused as [`Panel::act`] is.
    async fn manage_schedule(&self, order: ScheduleOrder) -> Result<(), Error>;
}

/// The part of [`Panel`] that serves the pages of single Tickets and Sources.
#[async_trait]
pub trait Reviewing: Send + Sync {
    async fn page(&self, ticket: &TicketId, locale: Locale) -> Result<TicketPage, Error>;
    async fn contents(&self, ticket: &TicketId, locale: Locale) -> Result<ResultView, Error>;
    /// A file, a changed picture, the diff or the check's log, with its media type.
    async fn part(&self, ticket: &TicketId, part: ResultPart) -> Result<(String, Vec<u8>), Error>;
    async fn comparison(&self, ticket: &TicketId, pair: RevisionPair) -> Result<Comparison, Error>;
    async fn triggers(
        &self,
        source: SourceId,
        search: String,
        start: Start,
        locale: Locale,
    ) -> Result<TriggerPage, Error>;
    /// Pages count from one.
    async fn decisions(&self, search: String, page: u32, locale: Locale) -> Result<DecisionPage, Error>;
    /// Refused as [`Panel::act`] is.
    async fn file(&self, ask: Ask) -> Result<TicketId, Error>;
}

/// The address of the Ticket's page, or else of the panel, in the Harness at that address.
pub fn page_link(harness: &str, ticket: Option<&TicketId>) -> String {
    let panel = format!("{}/#concierge", harness.trim_end_matches('/'));
    match ticket {
        Some(ticket) => format!("{panel}/{ticket}"),
        None => panel,
    }
}

/// Which page of a Source's messages is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Reads only so many messages, and says how far it came.
    From(Place),
    /// Counts from one, and reads as many messages as it takes to fill the page.
    Page(u32),
}
