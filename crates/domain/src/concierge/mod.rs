//! The core, and what its use cases share. Each of those loads, decides and commits, and again on a conflict.

pub mod added_projects;
pub mod agenda;
pub mod background;
pub mod caller;
pub mod credentials;
pub mod days;
pub mod endpoint;
pub mod notes;
pub mod outgoing;
pub mod peers;
pub mod places;
pub mod secrets;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use concierge_ports::inbound::refusal::{Error, Reason, Refusal};
use concierge_ports::inbound::views::answers::Slots;
use concierge_ports::outbound::assessor::Assessor;
use concierge_ports::outbound::checks::Checks;
use concierge_ports::outbound::clock::{Clock, Entropy};
use concierge_ports::outbound::clones::Clones;
use concierge_ports::outbound::landings::Landings;
use concierge_ports::outbound::model::Model;
use concierge_ports::outbound::notifier::Notifier;
use concierge_ports::outbound::previews::Previews;
use concierge_ports::outbound::project_folders::ProjectFolders;
use concierge_ports::outbound::remotes::Remotes;
use concierge_ports::outbound::sandbox::Canaries;
use concierge_ports::outbound::secrets::Secrets;
use concierge_ports::outbound::sessions::Sessions;
use concierge_ports::outbound::source_kind::SourceKind;
use concierge_ports::outbound::workspace::Workspace;
use concierge_ports::records::ids::{SourceId, TicketId};
use concierge_ports::records::money::Money;
use concierge_ports::records::router::{Router, RouterId, RouterState};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::{Day, Timestamp};
use concierge_ports::records::tokens::TokensByModel;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Effect;
use concierge_ports::store::error::StoreError;
use concierge_ports::store::traits::{Commits, DatabaseClock, SpendingQuery, Store};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::concierge::secrets::SecretMemory;
use crate::text;
use crate::ticket::allowance::GlobalState;
use crate::ticket::cost;

/// How often a use case is retried after a conflict. One caller wins each time, so this many can want one row at once.
const ATTEMPTS: u32 = 500;

#[derive(Clone)]
pub struct Ports {
    /// Only read from: every Change goes through `commits`.
    pub store: Arc<dyn Store>,
    pub commits: Arc<dyn Commits>,
    pub model: Arc<dyn Model>,
    pub sessions: Arc<dyn Sessions>,
    pub workspace: Arc<dyn Workspace>,
    pub clones: Arc<dyn Clones>,
    pub checks: Arc<dyn Checks>,
    pub remotes: Arc<dyn Remotes>,
    pub landings: Arc<dyn Landings>,
    pub previews: Arc<dyn Previews>,
    pub project_folders: Arc<dyn ProjectFolders>,
    pub canaries: Arc<dyn Canaries>,
    pub kinds: Vec<Arc<dyn SourceKind>>,
    pub secrets: Arc<dyn Secrets>,
    pub assessor: Arc<dyn Assessor>,
    pub notifier: Arc<dyn Notifier>,
    pub clock: Arc<dyn Clock>,
    /// Unset for a database in this process, whose clock is ours.
    pub database_clock: Option<Arc<dyn DatabaseClock>>,
    pub entropy: Arc<dyn Entropy>,
}

/// The requests to one Source that this engine has turned away, with the time and the reason of the latest.
#[derive(Clone)]
pub(crate) struct RefusedRequests {
    pub count: u64,
    pub at: Timestamp,
    pub why: Why,
}

/// The core. It keeps nothing between calls but the secrets and projects that it has read and what it has seen of
/// Sources' connections, so any number of them can share a store.
pub struct Concierge {
    pub(crate) ports: Ports,
    pub(crate) settings: Settings,
    /// Held while a goal's branch is brought up to its base, so that steps which start together check that only once.
    pub(crate) catching_up: futures_util::lock::Mutex<()>,
    pub(crate) secret_memory: SecretMemory,
    /// Kept in memory, since anyone can cause a refusal and it must cost no write.
    pub(crate) refusals: Mutex<BTreeMap<SourceId, RefusedRequests>>,
    /// Why each Source that listens has no connection.
    pub(crate) disconnected_sources: Mutex<BTreeMap<SourceId, Why>>,
    /// The digest of the one tool call that this core serves, if it was made for one.
    pub(crate) call: Option<String>,
}

impl Concierge {
    pub fn new(ports: Ports, settings: Settings) -> Self {
        Self {
            ports,
            catching_up: futures_util::lock::Mutex::default(),
            settings: Settings { projects: settings.projects.of_config(), ..settings },
            secret_memory: SecretMemory::default(),
            refusals: Mutex::default(),
            disconnected_sources: Mutex::default(),
            call: None,
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn store(&self) -> &dyn Store {
        &*self.ports.store
    }

    pub(crate) fn draft(&self) -> Draft<'_> {
        Draft::new(self.ports.clock.now(), &self.settings, &*self.ports.entropy, self.secret_memory.recall())
    }

    pub(crate) async fn commit(&self, draft: Draft<'_>) -> Result<(), Error> {
        let change = draft.finish()?;
        if !change.writes.is_empty() {
            self.ports.commits.commit(change).await?;
        }
        Ok(())
    }

    /// Commits a decision that rests on the global state, unless that has changed meanwhile.
    pub(crate) async fn commit_under(&self, mut draft: Draft<'_>, global: &GlobalState) -> Result<(), Error> {
        if draft.is_empty() || draft.saves_installation() {
            return self.commit(draft).await;
        }
        if draft.saves_a_held_ticket() {
            // Whoever ends the hold's cause meanwhile has read the Tickets without it, and so must decide again.
            draft.save_installation(&mut global.installation.clone());
        } else {
            draft.write(Write::CheckInstallation(global.installation.revision));
        }
        self.commit(draft).await
    }

    pub(crate) async fn ticket(&self, id: &TicketId) -> Result<Ticket, Error> {
        let unknown = || Refusal::new(Reason::UnknownTicket, why::no_such_ticket(text::clip(id.as_str(), 80)));
        Ok(self.store().ticket(id).await?.ok_or_else(unknown)?)
    }

    /// Applies a rule that needs nothing but the Ticket.
    pub(crate) async fn change_ticket<T>(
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

    pub(crate) async fn router(&self, id: &RouterId) -> Result<Router, Error> {
        let unknown = || Router { id: id.clone(), revision: 0, owes_answer: false, state: RouterState::default() };
        Ok(self.store().router(id).await?.unwrap_or_else(unknown))
    }

    pub(crate) async fn global_state(&self) -> Result<GlobalState, Error> {
        let today = self.ports.clock.day_of(self.ports.clock.now());
        let spent_today = match self.settings.daily_token_budget {
            0 => 0,
            _ => self.store().daily_spend(today.start).await?.counted(),
        };
        let today_by_model = match self.settings.daily_cost_budget {
            Money::ZERO => TokensByModel::new(),
            _ => self.usage_on(today).await?,
        };
        Ok(GlobalState { installation: self.store().installation().await?, today, spent_today, today_by_model })
    }

    pub(crate) async fn usage_on(&self, Day { start, end }: Day) -> Result<TokensByModel, Error> {
        let query = SpendingQuery { from: Some(start), until: Some(end), ..SpendingQuery::default() };
        Ok(cost::by_model(&self.store().spending(query).await?))
    }

    pub(crate) async fn slots(&self) -> Result<Slots, Error> {
        let used = self.store().slots(&self.settings.host).await?.len();
        Ok(Slots { used: u32::try_from(used).unwrap_or(u32::MAX), limit: self.settings.concurrency })
    }

    pub(crate) async fn is_next(&self, effect: &Effect) -> Result<bool, Error> {
        let head = self.store().lane_head(&effect.host, &effect.lane).await?;
        Ok(head.is_some_and(|head| head.id == effect.id && head.attempts == effect.attempts))
    }
}

/// Each attempt is boxed. It holds several Tickets, and would make every future that awaits it too large for a stack.
pub(crate) async fn retrying<T, F: Future<Output = Result<T, Error>>>(attempt: impl Fn() -> F) -> Result<T, Error> {
    for _ in 1..ATTEMPTS {
        match Box::pin(attempt()).await {
            Err(Error::Store(StoreError::Conflict)) => {}
            outcome => return outcome,
        }
    }
    Box::pin(attempt()).await
}
