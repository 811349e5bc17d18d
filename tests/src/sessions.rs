//! Sessions that behave as the port says, with the test playing the model.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use async_trait::async_trait;
use concierge_ports::outbound::sessions::{
    Activity, IfMissing, Observation, Picture, Presence, Prompt, SUCCESSOR_PREFIX, SessionError, Sessions, StopManner,
    TurnEnding, WORKER_PREFIX, Worker,
};
use concierge_ports::records::ids::{SessionId, TicketId};
use concierge_ports::records::ticket::Permission;
use concierge_ports::why::Why;

#[derive(Clone, Debug)]
pub struct FakeSession {
    pub presence: Presence,
    /// Prompts that were steered in and wait for the next step.
    pub inbox: Vec<Prompt>,
    /// Prompts that the model has seen, and those that were only posted in the chat.
    pub log: Vec<Prompt>,
    /// All that it was given with its prompts.
    pub pictures: Vec<Picture>,
    pub turns: u64,
    pub ended: Option<TurnEnding>,
    pub answered: bool,
    pub has_typed_message: bool,
    pub activity: Activity,
    pub permission: Option<Permission>,
    /// With which it was last loaded.
    pub model: Option<String>,
}

impl Default for FakeSession {
    fn default() -> Self {
        Self {
            presence: Presence::Idle,
            inbox: Vec::new(),
            log: Vec::new(),
            pictures: Vec::new(),
            turns: 0,
            ended: None,
            answered: false,
            has_typed_message: false,
            activity: Activity::default(),
            permission: None,
            model: None,
        }
    }
}

impl FakeSession {
    /// Begins a step, and a turn if none is running. Returns what the model sees for the first time.
    pub fn step(&mut self) -> Vec<Prompt> {
        if self.presence != Presence::Busy {
            self.presence = Presence::Busy;
            self.turns += 1;
        }
        let read = std::mem::take(&mut self.inbox);
        if !read.is_empty() {
            (self.ended, self.answered) = (None, false);
        }
        self.log.extend(read.clone());
        read
    }

    pub fn end_turn(&mut self, ending: TurnEnding) {
        if self.presence != Presence::Busy {
            return;
        }
        let completed = ending == TurnEnding::Completed;
        self.answered |= completed;
        self.ended = Some(ending);
        self.presence = Presence::Idle;
        self.activity.call = None;
        if completed && !self.inbox.is_empty() {
            self.step();
        }
    }

    /// What a stop, a shutdown or a crash does.
    pub fn unload(&mut self) {
        self.end_turn(TurnEnding::Interrupted);
        self.inbox.clear();
        self.activity.background = None;
        if self.presence != Presence::Gone {
            self.presence = Presence::Unloaded;
        }
    }

    fn take(&mut self, prompt: &Prompt) -> Result<(), SessionError> {
        if self.presence == Presence::Gone {
            return Err(SessionError::Gone(Why::quote("archived")));
        }
        if !self.log.iter().chain(&self.inbox).any(|taken| taken.id == prompt.id) {
            self.inbox.push(prompt.clone());
        }
        if self.presence != Presence::Busy && !self.inbox.is_empty() {
            self.step();
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct FakeSessions {
    sessions: Mutex<BTreeMap<SessionId, FakeSession>>,
    /// While set, this is what prompting a worker gives.
    pub launch_error: Mutex<Option<SessionError>>,
    /// A look at one of these is never answered.
    pub silent: Mutex<BTreeSet<SessionId>>,
    /// Those of them that have been looked at.
    pub unanswered: Mutex<BTreeSet<SessionId>>,
}

/// The Session of the Ticket's worker that has this many before it.
pub fn worker_session(ticket: &TicketId, earlier_workers: usize) -> SessionId {
    match earlier_workers {
        0 => format!("{WORKER_PREFIX}{ticket}").into(),
        count => format!("{SUCCESSOR_PREFIX}{ticket}-{count}").into(),
    }
}

impl FakeSessions {
    /// The Session of the last worker that was started for the Ticket here, or else that of its first.
    pub fn latest_worker(&self, ticket: &TicketId) -> SessionId {
        let prefix = SessionId(format!("{SUCCESSOR_PREFIX}{ticket}-"));
        let sessions = self.sessions.lock().unwrap();
        let successors =
            sessions.range(prefix.clone()..).map(|(id, _)| id).take_while(|id| id.0.starts_with(&prefix.0));
        successors.max().cloned().unwrap_or_else(|| worker_session(ticket, 0))
    }

    /// Creates the Session if there is none.
    pub fn with<T>(&self, id: &SessionId, act: impl FnOnce(&mut FakeSession) -> T) -> T {
        act(self.sessions.lock().unwrap().entry(id.clone()).or_default())
    }

    pub fn with_known(&self, id: &SessionId, test: impl FnOnce(&FakeSession) -> bool) -> bool {
        self.sessions.lock().unwrap().get(id).is_some_and(test)
    }

    pub fn get(&self, id: &SessionId) -> Option<FakeSession> {
        self.sessions.lock().unwrap().get(id).cloned()
    }

    pub fn unload_all(&self) {
        self.sessions.lock().unwrap().values_mut().for_each(FakeSession::unload);
    }
}

#[async_trait]
impl Sessions for FakeSessions {
    async fn prompt_worker(&self, worker: &Worker, prompt: &Prompt, pictures: &[Picture]) -> Result<(), SessionError> {
        if let Some(error) = self.launch_error.lock().unwrap().clone() {
            return Err(error);
        }
        self.with(&worker.session, |session| {
            session.permission = Some(worker.permission);
            if session.model.is_none() || session.presence == Presence::Unloaded {
                session.model.clone_from(&worker.model);
            }
            session.take(prompt)?;
            session.pictures.extend_from_slice(pictures);
            Ok(())
        })
    }

    async fn stop_worker(&self, session: &SessionId, _: StopManner) -> Result<(), SessionError> {
        self.sessions.lock().unwrap().get_mut(session).into_iter().for_each(FakeSession::unload);
        Ok(())
    }

    async fn archive(&self, session: &SessionId) -> Result<(), SessionError> {
        match self.sessions.lock().unwrap().get_mut(session) {
            Some(FakeSession { presence: Presence::Busy, .. }) => {
                return Err(SessionError::NotYet(Why::quote("it is at work")));
            }
            Some(found) => found.presence = Presence::Gone,
            None => {}
        }
        Ok(())
    }

    async fn notify(&self, router: &SessionId, prompt: &Prompt, if_missing: IfMissing) -> Result<(), SessionError> {
        if if_missing == IfMissing::Fail && self.get(router).is_none() {
            return Err(SessionError::Gone(Why::quote("no such Session")));
        }
        self.with(router, |session| {
            session.take(prompt)?;
            let is_logged = session.log.iter().any(|logged| logged.id == prompt.id);
            if is_logged { Ok(()) } else { Err(SessionError::NotYet(Why::quote("the Router is in a turn"))) }
        })
    }

    async fn post(&self, router: &SessionId, prompt: &Prompt) -> Result<(), SessionError> {
        self.with(router, |session| {
            if session.presence != Presence::Busy {
                session.presence = Presence::Idle;
            }
            if session.log.iter().all(|logged| logged.id != prompt.id) {
                session.log.push(prompt.clone());
            }
        });
        Ok(())
    }

    async fn observe(&self, id: &SessionId) -> Result<Observation, SessionError> {
        if self.silent.lock().unwrap().contains(id) {
            self.unanswered.lock().unwrap().insert(id.clone());
            std::future::pending::<()>().await;
        }
        let session = self.get(id).unwrap_or(FakeSession { presence: Presence::Gone, ..FakeSession::default() });
        Ok(Observation {
            presence: session.presence,
            last_read: session.log.last().map(|prompt| prompt.id.clone()),
            ended: session.ended,
            answered: session.answered,
            has_typed_message: session.has_typed_message,
            activity: session.activity,
        })
    }
}
