//! The core with its fakes, and the words in which scenarios are written.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use concierge_assessor::ModelAssessor;
use concierge_domain::{Agenda, Concierge, Duty, Ports};
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{Ask, Control, ControlAction, NewReport, ReadRequest, Reopen, Tools};
use concierge_ports::inbound::views::answers::{Controlled, Reported, Routed};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::sessions::{TurnEnding, WORKER_PREFIX};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::traits::Store;
use concierge_sqlite::SqliteStore;
use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::watch::Receiver;

use crate::project_folders::FakeFolders;
use crate::{
    FakeCanaries, FakeDirectories, FakeKind, FakeModel, FakeOutside, FakeRepositories, FakeSession, FakeSessions,
    SeededEntropy, VirtualClock,
};

pub const ROUTER: &str = "router";
/// How long `step` waits before it looks again at a Session that the Harness could not show.
const OBSERVE_RETRY: Duration = Duration::from_secs(2);

/// A Session calling in a turn that the operator started.
pub fn session(id: &str) -> Caller {
    Caller::Session { id: id.into(), ancestors: Vec::new(), operator_turn: true }
}

/// A Session calling in a turn that no operator message started.
pub fn unattended(id: &str) -> Caller {
    Caller::Session { id: id.into(), ancestors: Vec::new(), operator_turn: false }
}

pub fn worker(ticket: &TicketId) -> Caller {
    unattended(&format!("{WORKER_PREFIX}{ticket}"))
}

pub struct World<S = SqliteStore> {
    pub core: Concierge,
    pub ports: Ports,
    pub settings: Settings,
    pub store: S,
    pub changes: Receiver<()>,
    pub clock: Arc<VirtualClock>,
    pub sessions: Arc<FakeSessions>,
    pub directories: Arc<FakeDirectories>,
    pub model: Arc<FakeModel>,
    pub canaries: Arc<FakeCanaries>,
    pub repositories: Arc<FakeRepositories>,
    pub outside: Arc<FakeOutside>,
    pub chat: Arc<FakeKind>,
    pub feed: Arc<FakeKind>,
    _folder: Option<TempDir>,
}

impl World {
    pub async fn new() -> Self {
        Self::with(Settings::default()).await
    }

    pub async fn with(settings: Settings) -> Self {
        Self::around(SqliteStore::in_memory().unwrap(), None, settings).await
    }

    /// Uses the `concierge.sqlite` in that folder, if there is one.
    pub async fn over(folder: TempDir, settings: Settings) -> Self {
        let store = SqliteStore::open(&folder.path().join("concierge.sqlite")).await.unwrap();
        Self::around(store, Some(folder), settings).await
    }

    pub(crate) async fn around(store: SqliteStore, folder: Option<TempDir>, settings: Settings) -> Self {
        let (clock, sessions): (Arc<VirtualClock>, Arc<FakeSessions>) = Default::default();
        sessions.with(&ROUTER.into(), |_| ());
        let model = Arc::new(FakeModel::default());
        let canaries = Arc::new(FakeCanaries::default());
        let outside = Arc::new(FakeOutside::default());
        let repositories = Arc::new(FakeRepositories::default());
        let directories = FakeDirectories::holding(&repositories);
        let (chat, feed) = (FakeKind::new("chat", &clock), FakeKind::new("feed", &clock));
        feed.far().heads = repositories.pushed.clone();
        let ports = Ports {
            clones: repositories.clone(),
            checks: repositories.clone(),
            remotes: repositories.clone(),
            landings: repositories.clone(),
            previews: repositories.clone(),
            kinds: vec![chat.clone(), feed.clone()],
            secrets: outside.clone(),
            notifier: outside.clone(),
            assessor: Arc::new(ModelAssessor(model.clone())),
            commits: Arc::new(store.clone()),
            model: model.clone(),
            canaries: canaries.clone(),
            project_folders: Arc::new(FakeFolders),
            store: Arc::new(store.clone()),
            sessions: sessions.clone(),
            workspace: directories.clone(),
            clock: clock.clone(),
            database_clock: None,
            entropy: Arc::new(SeededEntropy::new(1)),
        };
        let core = Concierge::new(ports.clone(), settings.clone());
        core.adopt().await.unwrap();
        Self {
            core,
            ports,
            settings,
            changes: store.changes(),
            store,
            clock,
            sessions,
            directories,
            model,
            canaries,
            outside,
            repositories,
            chat,
            feed,
            _folder: folder,
        }
    }
}

impl<S> World<S> {
    /// Another host, with Sessions, directories and clones of its own, and everything else in common.
    pub fn beside(&self, store: Arc<dyn Store>, changes: Receiver<()>, settings: Settings) -> World<Arc<dyn Store>> {
        let sessions = Arc::new(FakeSessions::default());
        sessions.with(&ROUTER.into(), |_| ());
        let repositories =
            Arc::new(FakeRepositories { pushed: self.repositories.pushed.clone(), ..Default::default() });
        let directories = FakeDirectories::holding(&repositories);
        let ports = Ports {
            clones: repositories.clone(),
            checks: repositories.clone(),
            remotes: repositories.clone(),
            landings: repositories.clone(),
            previews: repositories.clone(),
            store: store.clone(),
            commits: store.clone(),
            sessions: sessions.clone(),
            workspace: directories.clone(),
            entropy: Arc::new(SeededEntropy::new(self.ports.entropy.next())),
            ..self.ports.clone()
        };
        World {
            core: Concierge::new(ports.clone(), settings.clone()),
            ports,
            settings,
            store,
            changes,
            sessions,
            directories,
            clock: self.clock.clone(),
            model: self.model.clone(),
            canaries: self.canaries.clone(),
            repositories,
            outside: self.outside.clone(),
            chat: self.chat.clone(),
            feed: self.feed.clone(),
            _folder: None,
        }
    }

    /// Steps all of the duty's parts, one after another.
    pub async fn step(&self, duty: Duty) -> Result<Agenda, Error> {
        let mut jobs = Vec::new();
        let mut deadlines = Vec::new();
        for part in self.core.parts(duty).await? {
            match self.core.step_part(&part).await {
                Ok(agenda) => {
                    jobs.extend(agenda.jobs);
                    deadlines.extend(agenda.next);
                }
                Err(Error::Unavailable(_)) => deadlines.push(self.ports.clock.now() + OBSERVE_RETRY),
                Err(error) => return Err(error),
            }
        }
        Ok(Agenda { jobs, next: deadlines.into_iter().min() })
    }

    /// Runs the duties until nothing more happens at this instant. Returns their next deadline.
    pub async fn settle(&self) -> Option<Timestamp> {
        let mut commits = self.changes.clone();
        let mut slow_jobs = BTreeSet::new();
        for _ in 0..1000 {
            commits.mark_unchanged();
            let mut has_changed = false;
            let mut deadlines = Vec::new();
            for duty in Duty::ALL {
                // Unboxed, these futures are part of each that a test awaits, and fill its stack in a debug build.
                let agenda = Box::pin(self.step(duty)).await.unwrap();
                deadlines.extend(agenda.next);
                for job in &agenda.jobs {
                    has_changed |= commits.has_changed().unwrap();
                    let hangs = tokio::select! {
                        biased;
                        outcome = Box::pin(self.core.perform(job)) => outcome.map(|()| false).unwrap(),
                        () = self.repositories.hangs.notified() => true,
                    };
                    // A slow job starts again in each round, and repeats the commits that come before its slow step.
                    if hangs && !slow_jobs.insert(job.id.clone()) {
                        commits.mark_unchanged();
                    }
                }
            }
            if !has_changed && !commits.has_changed().unwrap() {
                return deadlines.into_iter().min();
            }
        }
        panic!("the duties never come to rest");
    }

    /// Lets time pass, with the duties waking at each of their deadlines.
    pub async fn pass(&self, time: Duration) {
        let end = self.clock.now() + time;
        while let Some(next) = self.settle().await.filter(|next| *next <= end) {
            assert!(next > self.clock.now(), "a duty at rest names a deadline that has passed");
            self.clock.set(next);
        }
        self.clock.set(end);
        self.settle().await;
    }

    /// The Harness dies and comes back, with the settings as they are now.
    pub async fn restart(&mut self) {
        self.sessions.unload_all();
        self.repositories.previews().running.clear();
        self.core = Concierge::new(self.ports.clone(), self.settings.clone());
        self.core.recover().await.unwrap();
        self.settle().await;
    }

    pub async fn route(&self, caller: &Caller, ask: Ask) -> Routed {
        let asked = self.core.ask(caller, ask).await.unwrap();
        self.settle().await;
        asked.routed
    }

    pub async fn ask(&self, text: &str) -> Routed {
        self.route(&session(ROUTER), Ask { text: text.into(), ..Ask::default() }).await
    }

    /// Asks for something that must open a Ticket.
    pub async fn open(&self, caller: &Caller, ask: Ask) -> TicketId {
        match self.route(caller, ask).await {
            Routed::NewTicket { ticket_id, .. } => ticket_id,
            other => panic!("no Ticket was opened: {other:?}"),
        }
    }

    pub async fn file(&self, text: &str) -> TicketId {
        self.open(&session(ROUTER), Ask { text: text.into(), ..Ask::default() }).await
    }

    pub async fn send(&self, ticket: &TicketId, text: &str) {
        self.core.send(&session(ROUTER), ticket, text, &[]).await.unwrap();
        self.settle().await;
    }

    pub async fn submit(&self, report: NewReport) -> Result<Reported, Error> {
        let reported = self.core.report(&self.latest_worker(&report.ticket_id), report).await;
        self.settle().await;
        reported
    }

    pub async fn report(&self, ticket: &TicketId, state: ReportState, summary: &str) -> Result<Reported, Error> {
        self.submit(NewReport { ticket_id: ticket.clone(), state, summary: summary.into(), ..NewReport::default() })
            .await
    }

    pub async fn control(
        &self,
        caller: &Caller,
        action: ControlAction,
        ticket: Option<&TicketId>,
    ) -> Result<Controlled, Error> {
        let controlled = self.core.control(caller, Control::new(action, ticket.cloned())).await;
        self.settle().await;
        controlled
    }

    pub async fn reopen(&self, caller: &Caller, ticket: &TicketId) -> Result<TicketId, Error> {
        let reopened = self.core.reopen(caller, Reopen { ticket_id: ticket.clone(), ..Reopen::default() }).await;
        self.settle().await;
        Ok(reopened?.ticket_id)
    }

    /// The status, or the holds if there are any.
    pub async fn state(&self, id: &TicketId) -> String {
        let ticket = self.ticket(id).await;
        let holds: Vec<&str> = ticket.holds().into_iter().map(Into::into).collect();
        if holds.is_empty() { ticket.status().to_string() } else { holds.join("+") }
    }

    /// How many prompts to the worker, read or not, hold these words.
    pub fn told(&self, ticket: &TicketId, words: &str) -> usize {
        self.worker(ticket, |session| {
            session.log.iter().chain(&session.inbox).filter(|prompt| prompt.text.contains(words)).count()
        })
    }

    /// The kind of every notice that the Router has seen, once it has answered them all.
    pub async fn kinds_heard(&self, router: &str) -> Vec<String> {
        self.heard(router).await.iter().map(|notice| notice["kind"].as_str().unwrap().into()).collect()
    }

    pub async fn read(&self, caller: &Caller, reference: &str) -> Result<String, Error> {
        Ok(self.core.read(caller, ReadRequest { reference: reference.into(), ..ReadRequest::default() }).await?.content)
    }

    pub async fn ticket(&self, id: &TicketId) -> Ticket {
        self.ports.store.ticket(id).await.unwrap().unwrap()
    }

    pub fn worker<T>(&self, ticket: &TicketId, act: impl FnOnce(&mut FakeSession) -> T) -> T {
        self.sessions.with(&self.sessions.latest_worker(ticket), act)
    }

    /// As [`worker`], also once a stronger model has taken over.
    pub fn latest_worker(&self, ticket: &TicketId) -> Caller {
        unattended(self.sessions.latest_worker(ticket).as_str())
    }

    /// The latest brief that the worker has seen.
    pub fn brief(&self, ticket: &TicketId) -> Value {
        let log = self.worker(ticket, |session| session.log.clone());
        let mut prompts = log.iter().rev().filter_map(|prompt| serde_json::from_str::<Value>(&prompt.text).ok());
        prompts.find(|prompt| prompt["role"] == "worker").expect("the worker was briefed")
    }

    /// Every message that the Router has seen.
    pub fn messages_to(&self, router: &str) -> Vec<Value> {
        let log = self.sessions.get(&router.into()).map(|session| session.log).unwrap_or_default();
        log.iter().map(|prompt| serde_json::from_str(&prompt.text).unwrap()).collect()
    }

    /// Lets the Router answer until nothing waits for it. Returns every notice that it has seen, with batches undone.
    pub async fn heard(&self, router: &str) -> Vec<Value> {
        loop {
            let seen = self.messages_to(router).len();
            if seen > 0 {
                self.sessions.with(&router.into(), |session| session.end_turn(TurnEnding::Completed));
            }
            self.pass(self.settings.router_batch).await;
            if self.messages_to(router).len() == seen {
                return self.messages_to(router).iter().flat_map(unbatched).collect();
            }
        }
    }
}

pub fn unbatched(message: &Value) -> Vec<Value> {
    if message["kind"] != "batch" {
        return vec![message.clone()];
    }
    ["earlier", "notices"].iter().filter_map(|part| message[part].as_array()).flatten().cloned().collect()
}
