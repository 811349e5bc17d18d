//! The use cases: load, decide, commit, and again on a conflict.

mod access;
mod ask;
mod assess;
mod chain;
mod control;
mod deliver;
mod desk;
mod dispatch;
mod duties;
mod eviction;
mod gc;
mod hosts;
mod identity;
mod inspect;
mod intake;
mod mail;
mod meter;
mod panel;
mod policy;
mod poll;
mod provider;
mod queue;
mod read;
mod recover;
mod release;
mod reopen;
mod report;
mod send;
mod sources;
mod steps;
mod survey;
mod watch;

use std::sync::Arc;

use concierge_ports::{
    Assessor, Clock, Commits, DatabaseClock, Entropy, Error, Model, Notifier, Repositories, Router, RouterId,
    RouterState, Secrets, Sessions, Settings, Slots, SourceKind, Store, StoreError, Ticket, TicketId, Workspace, Write,
};
pub use duties::{Agenda, Duty, Job};
pub use hosts::Tenure;
pub use sources::NewSource;

use crate::draft::Draft;
use crate::rules::budget::Climate;
use crate::rules::lifecycle;

/// Each round of a race has a winner, so this is how many callers can want one row at once.
const ATTEMPTS: u32 = 500;

#[derive(Clone)]
pub struct Ports {
    /// Only read from: every Change goes through `commits`.
    pub store: Arc<dyn Store>,
    pub commits: Arc<dyn Commits>,
    pub model: Arc<dyn Model>,
    pub sessions: Arc<dyn Sessions>,
    pub workspace: Arc<dyn Workspace>,
    pub repositories: Arc<dyn Repositories>,
    pub kinds: Vec<Arc<dyn SourceKind>>,
    pub secrets: Arc<dyn Secrets>,
    pub assessor: Arc<dyn Assessor>,
    pub notifier: Arc<dyn Notifier>,
    pub clock: Arc<dyn Clock>,
    /// Unset for a database in this process, whose clock is ours.
    pub database_clock: Option<Arc<dyn DatabaseClock>>,
    pub entropy: Arc<dyn Entropy>,
}

/// The core. It keeps nothing between calls, so any number of them can share a store.
pub struct Concierge {
    ports: Ports,
    settings: Settings,
}

impl Concierge {
    pub fn new(ports: Ports, settings: Settings) -> Self {
        Self { ports, settings }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    fn store(&self) -> &dyn Store {
        &*self.ports.store
    }

    fn draft(&self) -> Draft<'_> {
        Draft::new(self.ports.clock.now(), &self.settings, &*self.ports.entropy)
    }

    async fn commit(&self, draft: Draft<'_>) -> Result<(), Error> {
        let change = draft.finish();
        if !change.writes.is_empty() {
            self.ports.commits.commit(change).await?;
        }
        Ok(())
    }

    /// Commits a decision that rests on the climate, unless that has changed meanwhile.
    async fn commit_under(&self, mut draft: Draft<'_>, climate: &Climate) -> Result<(), Error> {
        if !draft.is_empty() {
            draft.write(Write::CheckStanding(climate.standing.revision));
        }
        self.commit(draft).await
    }

    async fn ticket(&self, id: &TicketId) -> Result<Ticket, Error> {
        Ok(self.store().ticket(id).await?.ok_or_else(|| lifecycle::unknown(id))?)
    }

    /// Applies a rule that needs nothing but the Ticket.
    async fn change_ticket<T>(
        &self,
        id: &TicketId,
        rule: impl Fn(&mut Draft, &mut Ticket) -> Result<T, Error>,
    ) -> Result<(Ticket, T), Error> {
        retrying(|| async {
            let mut ticket = self.ticket(id).await?;
            let mut draft = self.draft();
            let outcome = rule(&mut draft, &mut ticket)?;
            self.commit(draft).await?;
            Ok((ticket, outcome))
        })
        .await
    }

    async fn router(&self, id: &RouterId) -> Result<Router, Error> {
        let unknown = || Router { id: id.clone(), revision: 0, owes_answer: false, state: RouterState::default() };
        Ok(self.store().router(id).await?.unwrap_or_else(unknown))
    }

    async fn climate(&self) -> Result<Climate, Error> {
        let today = self.ports.clock.day_of(self.ports.clock.now());
        let spent_today = match self.settings.daily_token_budget {
            0 => 0,
            _ => self.store().daily_spend(today.start).await?.counted(),
        };
        Ok(Climate { standing: self.store().standing().await?, today, spent_today })
    }

    async fn slots(&self) -> Result<Slots, Error> {
        let used = self.store().slots(&self.settings.host).await?.len();
        Ok(Slots { used: u32::try_from(used).unwrap_or(u32::MAX), limit: self.settings.concurrency })
    }
}

async fn retrying<T, F: Future<Output = Result<T, Error>>>(attempt: impl Fn() -> F) -> Result<T, Error> {
    for _ in 1..ATTEMPTS {
        match attempt().await {
            Err(Error::Store(StoreError::Conflict)) => {}
            outcome => return outcome,
        }
    }
    attempt().await
}
