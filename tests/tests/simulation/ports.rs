//! The core's way out. Before and after each commit and each call, it stops, so that something else may happen first
//! or the process may die there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use concierge_ports::outbound::sessions::{
    IfMissing, Observation, Picture, Presence, Prompt, SessionError, Sessions, StopManner, Worker,
};
use concierge_ports::records::checkout::Base;
use concierge_ports::records::ids::{CommitId, SessionId, TicketId};
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::preview::PreviewState;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::effect::Action;
use concierge_ports::store::error::{StoreError, StoreResult};
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::traits::{Commits, Store};
use concierge_ports::why::Why;
use concierge_tests::FakeSessions;

use crate::cast::{session_of, ticket_of};
use crate::engine::{now, pause};
use crate::fairness::Weather;
use crate::tempers::{Temper, temper};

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
    /// One Ticket's failing calls are taken for an outage, which stops every worker.
    OneForAll,
    /// A remote that is away counts against each Ticket that needs it.
    OutageIsFailure,
    /// What a Ticket has spent is not kept.
    NoMeter,
    /// Nor is the model on which it was spent, so it costs nothing.
    FreeModels,
    /// A request for changes is taken for an approval.
    RubberStamp,
    /// The repository reports no change to CI definitions.
    BlindToCi,
    /// Nor does it report what the base has dropped.
    BlindToRewrite,
    /// The order to store a result is committed after the ending.
    LateResult,
    /// A schedule's row is written whatever has happened to it meanwhile.
    NoScheduleGuard,
    /// A result that is sent back keeps the state that it had.
    NoSendingBack,
    /// A result gets its turn in the merge queue, and no job takes it.
    LostTurn,
    /// The repository reports no change to a protected file.
    BlindToProtection,
    /// Nor does it report that a result changes tests.
    BlindToTests,
    /// Nor that the base has lost a change.
    BlindToReverts,
    /// A result does not keep which Ticket is reverting it.
    ForgottenRevert,
    /// A preview that is to stop is looked at no more.
    LostPreview,
    /// A plan's steps are filed, and its goal does not keep that it was approved.
    ForgottenApproval,
    /// A goal is never told to look at its steps.
    DeafGoal,
    /// A step lands on the base, and not on its goal's branch.
    StepOnBase,
    /// A step's commit takes the place of those before it.
    LostStep,
    /// A Ticket that waits for its provider goes on with its next model.
    OutageMovesUp,
    /// A worker that has given way to a stronger model is not stopped.
    LingeringWorker,
    /// A worker's suggestion becomes a note at once.
    SelfAccepted,
    /// The removal of one Ticket's branch takes those of all others along.
    GreedyCleanup,
}

impl Sabotage {
    pub fn needs_sources(self) -> bool {
        matches!(self, Self::NoSourceGuard | Self::NoThreadGuard | Self::LateReply | Self::BlindToCi)
    }

    pub fn needs_lists(self) -> bool {
        matches!(self, Self::OutageMovesUp | Self::LingeringWorker)
    }

    pub fn needs_goals(self) -> bool {
        matches!(self, Self::ForgottenApproval | Self::DeafGoal | Self::StepOnBase | Self::LostStep)
    }

    pub fn needs_projects(self) -> bool {
        let is_in_queue = matches!(
            self,
            Self::NoSendingBack | Self::LostTurn | Self::BlindToProtection | Self::StepOnBase | Self::LostStep
        );
        let is_of_results = matches!(
            self,
            Self::BlindToTests | Self::BlindToReverts | Self::ForgottenRevert | Self::LostPreview | Self::GreedyCleanup
        );
        is_in_queue || is_of_results || matches!(self, Self::OutageIsFailure | Self::BlindToCi | Self::BlindToRewrite)
    }
}

pub struct Unreliable {
    pub store: Arc<dyn Store>,
    pub sessions: Arc<FakeSessions>,
    pub sabotage: Option<Sabotage>,
    pub state: Mutex<State>,
    pub weather: Arc<Mutex<Weather>>,
}

pub struct State {
    pub rng: fastrand::Rng,
    /// Out of a hundred calls.
    pub fault_rate: u8,
    pub is_disk_full: bool,
    pub store_failures: u32,
    pub is_calm: bool,
    /// Whether the Harness has an event for the engine.
    pub has_event: bool,
    /// What was committed since the checker last looked.
    pub committed: Vec<Write>,
    pub undelivered: Vec<(SessionId, Prompt, IfMissing)>,
    /// The base that each of this host's clones was made from.
    pub started_from: BTreeMap<TicketId, Base>,
    /// The commits of a base that each of those has in its history.
    pub from_bases: BTreeMap<TicketId, BTreeSet<CommitId>>,
}

impl Unreliable {
    pub fn strikes(&self) -> bool {
        let mut state = self.state.lock().unwrap();
        state.rng.u8(..100) < state.fault_rate
    }

    /// A use case reads many times, so each read fails ten times less often than a call.
    pub fn reach_store(&self) -> StoreResult<()> {
        let mut state = self.state.lock().unwrap();
        let fails = state.rng.u16(..1000) < state.fault_rate.into();
        state.store_failures += u32::from(fails);
        if fails { Err(StoreError::Failed("the connection was lost".into())) } else { Ok(()) }
    }

    /// A call that begins or ends a turn.
    async fn drive(&self, call: impl Future<Output = Result<(), SessionError>>) -> Result<(), SessionError> {
        self.call(async { call.await.inspect(|()| self.state.lock().unwrap().has_event = true) }).await
    }

    /// A call can be lost on its way there or on its way back. The core then repeats it.
    async fn call<T>(&self, call: impl Future<Output = Result<T, SessionError>>) -> Result<T, SessionError> {
        let lost = || Err(SessionError::NotYet(Why::quote("lost")));
        pause().await;
        let outcome = if self.strikes() { lost() } else { call.await };
        pause().await;
        if self.strikes() { lost() } else { outcome }
    }

    async fn apply(&self, writes: Vec<Write>) -> StoreResult<()> {
        now(self.store.commit(Change { writes: writes.clone() }))?;
        self.state.lock().unwrap().committed.extend(writes);
        pause().await;
        Ok(())
    }
}

fn is_sending_back(write: &Write) -> bool {
    let Write::UpdateTicket(ticket) = write else { return false };
    ticket.state.landing.as_ref().is_some_and(|landing| landing.code() == LandingState::BeingRevised)
}

fn is_new_step(write: &Write) -> bool {
    matches!(write, Write::InsertTicket(ticket) if ticket.state.part_of.is_some())
}

fn has_starting_preview(write: &Write) -> bool {
    let Write::UpdateTicket(ticket) = write else { return false };
    ticket.state.preview.as_ref().is_some_and(|preview| preview.state == PreviewState::Starting)
}

#[async_trait]
impl Commits for Unreliable {
    async fn commit(&self, Change { mut writes }: Change) -> StoreResult<()> {
        pause().await;
        if self.state.lock().unwrap().is_disk_full {
            self.state.lock().unwrap().store_failures += 1;
            return Err(StoreError::Full);
        }
        match self.sabotage {
            Some(Sabotage::NoRevisionGuard) => {
                for write in &mut writes {
                    if let Write::UpdateTicket(ticket) = write {
                        ticket.revision = now(self.store.ticket(&ticket.id))?.unwrap().revision + 1;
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
            Some(Sabotage::LateResult) => {
                let is_order = |write: &mut Write| matches!(write, Write::Enqueue(effect) if matches!(effect.action, Action::StoreResult { .. }));
                let orders = writes.extract_if(.., is_order).collect();
                self.apply(std::mem::replace(&mut writes, orders)).await?;
            }
            Some(Sabotage::NoSourceGuard) => writes.retain(|write| !matches!(write, Write::CheckSource { .. })),
            Some(Sabotage::NoThreadGuard) => writes.retain(|write| !matches!(write, Write::PutThread(_))),
            Some(Sabotage::NoSendingBack) => {
                let count = writes.len();
                writes.retain(|write| !is_sending_back(write));
                if writes.len() < count {
                    writes.retain(|write| !matches!(write, Write::VoidLane { lane, .. } if lane.starts_with("land:")));
                }
            }
            Some(Sabotage::LostTurn) => writes.retain(
                |write| !matches!(write, Write::Enqueue(effect) if matches!(effect.action, Action::Land { .. })),
            ),
            Some(Sabotage::LostPreview) if !writes.iter().any(has_starting_preview) => writes.retain(
                |write| !matches!(write, Write::Enqueue(effect) if matches!(effect.action, Action::Preview { .. })),
            ),
            Some(Sabotage::ForgottenApproval) if writes.iter().any(is_new_step) => {
                writes.retain(|write| !matches!(write, Write::UpdateTicket(ticket) if ticket.state.goal.is_some()));
            }
            Some(Sabotage::DeafGoal) => writes.retain(
                |write| !matches!(write, Write::Enqueue(effect) if matches!(effect.action, Action::FollowGoal { .. })),
            ),
            Some(Sabotage::ForgottenRevert) => {
                for write in &mut writes {
                    if let Write::UpdateTicket(ticket) = write
                        && let Some(landing) = &mut ticket.state.landing
                    {
                        landing.revert = None;
                    }
                }
            }
            Some(Sabotage::NoScheduleGuard) => {
                for write in &mut writes {
                    if let Write::PutSchedule(schedule) = write {
                        schedule.revision = now(self.store.schedule(&schedule.id))?.map_or(1, |it| it.revision + 1);
                    }
                }
            }
            Some(Sabotage::OutageMovesUp) => {
                for write in &mut writes {
                    if let Write::UpdateTicket(ticket) = write {
                        crate::stronger_models::move_up_in_outage(ticket);
                    }
                }
            }
            Some(Sabotage::SelfAccepted) => {
                for write in &mut writes {
                    if let Write::Replace { value, .. } = write {
                        crate::notes::accept_all(value);
                    }
                }
            }
            Some(Sabotage::NoMeter) => {
                for write in &mut writes {
                    if let Write::UpdateTicket(ticket) = write {
                        ticket.state.spend.tokens = Default::default();
                    }
                }
            }
            Some(Sabotage::FreeModels) => {
                for write in &mut writes {
                    if let Write::UpdateTicket(ticket) = write {
                        ticket.state.spend.by_model.clear();
                    }
                }
            }
            _ => {}
        }
        self.reach_store()?;
        self.apply(writes).await?;
        // It has landed, and its caller may never know.
        (0..5).try_for_each(|_| self.reach_store())
    }

    async fn prune(&self, until: Timestamp, remove: bool) -> StoreResult<Pruned> {
        now(self.store.prune(until, remove))
    }
}

#[async_trait]
impl Sessions for Unreliable {
    async fn prompt_worker(&self, worker: &Worker, prompt: &Prompt, pictures: &[Picture]) -> Result<(), SessionError> {
        crate::notes::check_prompt(&self.weather.lock().unwrap().wanted_notes, prompt);
        self.drive(self.sessions.prompt_worker(worker, prompt, pictures)).await
    }

    async fn stop_worker(&self, session: &SessionId, manner: StopManner) -> Result<(), SessionError> {
        if self.sabotage == Some(Sabotage::LingeringWorker)
            && let Some(id) = ticket_of(session)
            && session_of(&now(self.store.ticket(&id)).unwrap().unwrap()) != *session
        {
            return Ok(());
        }
        self.drive(self.sessions.stop_worker(session, manner)).await
    }

    async fn archive(&self, session: &SessionId) -> Result<(), SessionError> {
        self.drive(self.sessions.archive(session)).await
    }

    async fn notify(&self, router: &SessionId, prompt: &Prompt, if_missing: IfMissing) -> Result<(), SessionError> {
        if self.sabotage == Some(Sabotage::EarlyDone) {
            self.state.lock().unwrap().undelivered.push((router.clone(), prompt.clone(), if_missing));
            return Ok(());
        }
        self.drive(self.sessions.notify(router, prompt, if_missing)).await
    }

    async fn post(&self, router: &SessionId, prompt: &Prompt) -> Result<(), SessionError> {
        self.drive(self.sessions.post(router, prompt)).await
    }

    async fn observe(&self, session: &SessionId) -> Result<Observation, SessionError> {
        let is_diligent = ticket_of(session).is_some_and(|ticket| temper(&ticket) == Temper::Diligent);
        self.call(async {
            // However seldom the simulation picks it, a diligent worker is never seen standing still.
            if is_diligent && self.sessions.with_known(session, |session| session.presence == Presence::Busy) {
                self.sessions.with(session, |session| session.activity.output += 1);
            }
            self.sessions.observe(session).await
        })
        .await
    }
}
