//! The engine's standing duties. Whoever runs them only sleeps until the next deadline, or until something changes.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::router::RouterId;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Why};

use crate::concierge::agenda::{Agenda, Job, Work};
use crate::concierge::{Concierge, retrying};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    /// Start queued Tickets in free slots, and keep the merge queues going.
    Queue,
    /// Perform effects.
    Outbox,
    /// Turn waiting notices into messages for Routers.
    Mail,
    /// Supervise running Tickets, and try what is away.
    Watch,
    /// Read the Sources that are polled, and let in the Tickets that waited for an hourly limit.
    Poll,
    /// Have unaddressed messages assessed.
    Assess,
    /// Send outbound messages.
    Post,
    /// Open a Ticket for each schedule that is due.
    Schedules,
}

impl Duty {
    pub const ALL: [Self; 8] =
        [Self::Queue, Self::Outbox, Self::Mail, Self::Watch, Self::Poll, Self::Assess, Self::Post, Self::Schedules];
}

/// A share of a duty that can be stepped beside the others, so that a slow or failing one holds up no other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part(Share);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Share {
    Queue,
    MergeQueues,
    Outbox,
    Router(RouterId),
    Trials,
    Worker(TicketId),
    Health,
    Poll,
    HourlyTurns,
    Assess,
    Post,
    Statuses,
    Schedules,
}

impl Part {
    /// What the part does, for the alert that it keeps failing.
    pub fn describe(&self) -> Why {
        match &self.0 {
            Share::Queue => why::duty_queue(),
            Share::HourlyTurns => why::duty_hourly_limits(),
            Share::MergeQueues => why::duty_landing(),
            Share::Outbox => why::duty_outbox(),
            Share::Router(router) => why::duty_mail(&router.session),
            Share::Trials => why::duty_trials(),
            Share::Worker(ticket) => why::duty_watch(ticket),
            Share::Health => why::duty_health(),
            Share::Poll => why::duty_poll(),
            Share::Assess => why::duty_assess(),
            Share::Post => why::duty_post(),
            Share::Statuses => why::duty_statuses(),
            Share::Schedules => why::duty_schedules(),
        }
    }
}

impl Concierge {
    /// The duty's parts at this moment. They change only with a commit.
    pub async fn parts(&self, duty: Duty) -> Result<Vec<Part>, Error> {
        let host = &self.settings.host;
        let shares = match duty {
            Duty::Queue if self.settings.projects.is_empty() => vec![Share::Queue],
            Duty::Queue => vec![Share::Queue, Share::MergeQueues],
            Duty::Outbox => vec![Share::Outbox],
            Duty::Mail => self.store().routers_with_mail(host).await?.into_iter().map(Share::Router).collect(),
            Duty::Watch => {
                let running = self.store().tickets(TicketQuery::Running(host.clone()), u32::MAX).await?;
                let workers = running.into_iter().map(|ticket| Share::Worker(ticket.id));
                [Share::Trials].into_iter().chain(workers).chain([Share::Health]).collect()
            }
            Duty::Poll => vec![Share::Poll, Share::HourlyTurns],
            Duty::Assess => vec![Share::Assess],
            Duty::Post => vec![Share::Post, Share::Statuses],
            Duty::Schedules => Vec::from_iter(self.store().next_schedule().await?.map(|_| Share::Schedules)),
        };
        Ok(shares.into_iter().map(Part).collect())
    }

    pub async fn step_part(&self, Part(share): &Part) -> Result<Agenda, Error> {
        let until = |next| Agenda { jobs: Vec::new(), next };
        match share {
            Share::Queue => self.run_queue().await,
            Share::MergeQueues => self.run_merge_queues().await,
            Share::Outbox => self.due_effects().await,
            Share::Router(router) => retrying(|| self.attend(router)).await.map(until),
            Share::Trials => retrying(|| self.due_trials()).await,
            Share::Worker(ticket) => retrying(|| self.watch(ticket)).await.map(until),
            Share::Health => self.check_health().await.map(Some).map(until),
            Share::Poll | Share::HourlyTurns | Share::Assess | Share::Post | Share::Statuses
                if !self.leads().await? =>
            {
                Ok(Agenda::default())
            }
            Share::Poll => self.due_polls().await,
            Share::HourlyTurns => retrying(|| self.release_hourly_holds()).await,
            Share::Assess => self.due_assessments().await,
            Share::Post => self.due_deliveries().await,
            Share::Statuses => self.due_statuses().await,
            Share::Schedules => retrying(|| self.run_due_schedule()).await.map(until),
        }
    }

    /// Shows the operator what keeps failing in a duty, or with `None` that nothing does.
    pub async fn duty_fails(&self, duty: Duty, problem: Option<&Why>) -> Result<(), Error> {
        let id = format!("duty:{}:{}", self.settings.host, format!("{duty:?}").to_lowercase());
        let mut draft = self.draft();
        match problem {
            Some(problem) => {
                let problem = draft.storable_line(&self.scrubbed_why(problem).await?, 400);
                draft.raise(id, "duty-failing", why::duty_failing(problem));
            }
            None if self.store().alert(&id).await?.is_some() => draft.write(Write::ClearAlert(id)),
            None => {}
        }
        self.commit(draft).await
    }

    /// An error means that the outcome could not be stored. The job is then listed again.
    pub async fn perform(&self, job: &Job) -> Result<(), Error> {
        match &job.work {
            Work::Effect(effect) => self.dispatch(effect).await,
            Work::Trial(service) => self.try_service(service).await,
            Work::LookAtBases => self.look_at_bases().await,
            Work::Poll(source) => self.poll(source).await,
            Work::Assess(decision) => self.assess(decision).await,
            Work::Status(due) => self.show_status(&due.0, &due.1).await,
            Work::Bulletin(channel) => self.deliver_bulletin(channel).await,
            Work::Post(message) => self.deliver(message).await,
        }
    }
}
