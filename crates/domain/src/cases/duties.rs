//! The engine's standing duties. Whoever runs them only sleeps until the next deadline, or until something changes.

use concierge_ports::{Decision, Effect, Error, Outbound, Source, Timestamp};

use super::Concierge;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    /// Start queued Tickets in free slots.
    Queue,
    /// Perform effects.
    Outbox,
    /// Turn waiting notices into messages for Routers.
    Mail,
    /// Supervise running Tickets, and try a provider that is down.
    Watch,
    /// Read the Sources that are polled.
    Poll,
    /// Have unaddressed messages assessed.
    Assess,
    /// Send outbound messages.
    Post,
}

impl Duty {
    pub const ALL: [Self; 7] =
        [Self::Queue, Self::Outbox, Self::Mail, Self::Watch, Self::Poll, Self::Assess, Self::Post];
}

/// What a step leaves to its runner.
#[derive(Debug, Default)]
pub struct Agenda {
    /// All the slow work that is due, at most one job per lane. Jobs run side by side. A job that is under way and
    /// is no longer listed was overtaken, and may be abandoned.
    pub jobs: Vec<Job>,
    /// When to step again if nothing changes before.
    pub next: Option<Timestamp>,
}

impl Agenda {
    pub(super) fn no_later_than(&mut self, deadline: Option<Timestamp>) {
        self.next = self.next.into_iter().chain(deadline).min();
    }
}

#[derive(Clone, Debug)]
pub struct Job {
    /// Stays the same for as long as it is the same attempt at the same work.
    pub id: String,
    pub lane: String,
    work: Work,
}

#[derive(Clone, Debug)]
pub(super) enum Work {
    Effect(Box<Effect>),
    Trial,
    Poll(Box<Source>),
    Assess(Box<Decision>),
    Post(Box<Outbound>),
}

impl Job {
    /// Whether to let it finish even if it is no longer listed, since its receiver may see it twice otherwise.
    pub fn must_finish(&self) -> bool {
        matches!(self.work, Work::Post(_))
    }

    pub(super) fn new(lane: &str, attempt: impl std::fmt::Display, work: Work) -> Self {
        Self { id: format!("{lane}/{attempt}"), lane: lane.into(), work }
    }
}

impl From<Effect> for Job {
    fn from(effect: Effect) -> Self {
        Self {
            id: format!("{}/{}", effect.id, effect.attempts),
            lane: effect.lane.clone(),
            work: Work::Effect(Box::new(effect)),
        }
    }
}

impl Concierge {
    pub async fn step(&self, duty: Duty) -> Result<Agenda, Error> {
        match duty {
            Duty::Queue => self.run_queue().await,
            Duty::Watch => self.supervise().await,
            Duty::Outbox => self.due_effects().await,
            Duty::Mail => self.attend_routers().await,
            Duty::Poll | Duty::Assess | Duty::Post if !self.leads().await? => Ok(Agenda::default()),
            Duty::Poll => self.due_polls().await,
            Duty::Assess => self.due_assessments().await,
            Duty::Post => self.due_deliveries().await,
        }
    }

    /// An error means that the outcome could not be stored. The job is then listed again.
    pub async fn perform(&self, job: &Job) -> Result<(), Error> {
        match &job.work {
            Work::Effect(effect) => self.dispatch(effect).await,
            Work::Trial => self.try_provider().await,
            Work::Poll(source) => self.poll(source).await,
            Work::Assess(decision) => self.assess(decision).await,
            Work::Post(message) => self.deliver(message).await,
        }
    }
}
