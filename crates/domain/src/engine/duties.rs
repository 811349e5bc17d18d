//! The engine's standing duties. Whoever runs them only sleeps until the next deadline, or until something changes.

use concierge_ports::inbound::refusal::Error;

use crate::concierge::Concierge;
use crate::concierge::agenda::{Agenda, Job, Work};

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
