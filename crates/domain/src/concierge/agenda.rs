//! What a duty leaves to whoever runs it: slow jobs, and when to come back.

use concierge_ports::records::assessment::Decision;
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::incident::Service;
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::effect::Effect;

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
    pub(crate) fn no_later_than(&mut self, deadline: Option<Timestamp>) {
        self.next = self.next.into_iter().chain(deadline).min();
    }
}

#[derive(Clone, Debug)]
pub struct Job {
    /// Stays the same for as long as it is the same attempt at the same work.
    pub id: String,
    pub lane: String,
    pub(crate) work: Work,
}

impl Job {
    /// Whether the job must finish even if it is no longer listed, since its receiver could get the message twice
    /// otherwise.
    pub fn must_finish(&self) -> bool {
        matches!(self.work, Work::Post(_) | Work::Bulletin(_) | Work::Status(_))
    }

    pub(crate) fn new(lane: &str, attempt: impl std::fmt::Display, work: Work) -> Self {
        Self { id: format!("{lane}/{attempt}"), lane: lane.into(), work }
    }
}

impl From<Effect> for Job {
    fn from(effect: Effect) -> Self {
        Self {
            // All attempts of one merge queue share the effect's id, so the time tells them apart.
            id: format!("{}/{}/{}", effect.id, effect.created_at.0, effect.attempts),
            lane: effect.lane.clone(),
            work: Work::Effect(Box::new(effect)),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Work {
    Effect(Box<Effect>),
    Trial(Service),
    LookAtBases,
    LookForReverts,
    Poll(Box<Source>),
    Assess(Box<Decision>),
    Post(Box<Outbound>),
    Bulletin(SourceId),
    Status(Box<(Source, Ticket)>),
}
