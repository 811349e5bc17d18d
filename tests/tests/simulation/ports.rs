//! The core's way out. Before and after each commit and each call, it stops, so that something else may happen first
//! or the process may die there.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use concierge_ports::{
    Change, Commits, IfMissing, Observation, Prompt, SessionError, SessionId, Sessions, StopManner, Store, StoreError,
    StoreResult, Worker, Write,
};
use concierge_tests::FakeSessions;

use crate::engine::pause;

/// A fault in the product's plumbing, which the simulation must notice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sabotage {
    NoRevisionGuard,
    SplitCommit,
    /// A notice counts as delivered before the Router has it, and a crash loses it.
    EarlyDone,
    NoSourceGuard,
    NoThreadGuard,
    /// A reply is queued in a commit of its own.
    LateReply,
    /// A host judges leases by a clock of its own, which is ahead.
    FastClock,
}

impl Sabotage {
    pub fn needs_sources(self) -> bool {
        matches!(self, Self::NoSourceGuard | Self::NoThreadGuard | Self::LateReply)
    }
}

pub struct Unreliable {
    pub store: Arc<dyn Store>,
    pub sessions: Arc<FakeSessions>,
    pub sabotage: Option<Sabotage>,
    pub state: Mutex<State>,
}

pub struct State {
    pub rng: fastrand::Rng,
    /// Out of a hundred calls.
    pub fault_rate: u8,
    pub is_disk_full: bool,
    pub is_calm: bool,
    /// What was committed since the checker last looked.
    pub committed: Vec<Write>,
    pub undelivered: Vec<(SessionId, Prompt, IfMissing)>,
}

impl Unreliable {
    pub fn strikes(&self) -> bool {
        let mut state = self.state.lock().unwrap();
        state.rng.u8(..100) < state.fault_rate
    }

    /// A call can be lost on its way there or on its way back. The core then repeats it.
    async fn call<T>(&self, call: impl Future<Output = Result<T, SessionError>>) -> Result<T, SessionError> {
        let lost = || Err(SessionError::NotYet("lost".into()));
        pause().await;
        let outcome = if self.strikes() { lost() } else { call.await };
        pause().await;
        if self.strikes() { lost() } else { outcome }
    }

    async fn apply(&self, writes: Vec<Write>) -> StoreResult<()> {
        self.store.commit(Change { writes: writes.clone() }).await?;
        self.state.lock().unwrap().committed.extend(writes);
        pause().await;
        Ok(())
    }
}

#[async_trait]
impl Commits for Unreliable {
    async fn commit(&self, Change { mut writes }: Change) -> StoreResult<()> {
        pause().await;
        if self.state.lock().unwrap().is_disk_full {
            return Err(StoreError::Full);
        }
        match self.sabotage {
            Some(Sabotage::NoRevisionGuard) => {
                for write in &mut writes {
                    if let Write::UpdateTicket(ticket) = write {
                        ticket.revision = self.store.ticket(&ticket.id).await?.unwrap().revision + 1;
                    }
                }
            }
            Some(Sabotage::SplitCommit) => {
                let notices = writes.extract_if(.., |write| matches!(write, Write::PostNotice(_))).collect();
                self.apply(std::mem::replace(&mut writes, notices)).await?;
            }
            Some(Sabotage::LateReply) => {
                let replies = writes.extract_if(.., |write| matches!(write, Write::QueueOutbound { .. })).collect();
                self.apply(std::mem::replace(&mut writes, replies)).await?;
            }
            Some(Sabotage::NoSourceGuard) => writes.retain(|write| !matches!(write, Write::CheckSource { .. })),
            Some(Sabotage::NoThreadGuard) => writes.retain(|write| !matches!(write, Write::PutThread(_))),
            Some(Sabotage::EarlyDone | Sabotage::FastClock) | None => {}
        }
        self.apply(writes).await
    }
}

#[async_trait]
impl Sessions for Unreliable {
    async fn prompt_worker(&self, worker: &Worker, prompt: &Prompt) -> Result<(), SessionError> {
        self.call(self.sessions.prompt_worker(worker, prompt)).await
    }

    async fn stop_worker(&self, session: &SessionId, manner: StopManner) -> Result<(), SessionError> {
        self.call(self.sessions.stop_worker(session, manner)).await
    }

    async fn notify(&self, router: &SessionId, prompt: &Prompt, if_missing: IfMissing) -> Result<(), SessionError> {
        if self.sabotage == Some(Sabotage::EarlyDone) {
            self.state.lock().unwrap().undelivered.push((router.clone(), prompt.clone(), if_missing));
            return Ok(());
        }
        self.call(self.sessions.notify(router, prompt, if_missing)).await
    }

    async fn observe(&self, session: &SessionId) -> Result<Observation, SessionError> {
        self.call(self.sessions.observe(session)).await
    }
}
