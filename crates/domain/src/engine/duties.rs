//! The engine's recurring duties. Whoever runs them only sleeps until the next deadline, or until something changes.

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
    /// Supervise running Tickets, and check whether providers and remotes are back.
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

/// A part of a duty that runs independently, so that a slow or failing one holds up no other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part(Task);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Queue,
    MergeQueues,
    Outbox,
    Router(RouterId),
    Trials,
    Worker(TicketId),
    Health,
    Poll,
    HourlyLimits,
    Assess,
    Post,
    Statuses,
    Schedules,
}

impl Part {
    /// What the part does, for the alert that it keeps failing.
    pub fn activity(&self) -> Why {
        match &self.0 {
            Task::Queue => why::duty_queue(),
            Task::HourlyLimits => why::duty_hourly_limits(),
            Task::MergeQueues => why::duty_landing(),
            Task::Outbox => why::duty_outbox(),
            Task::Router(router) => why::duty_mail(&router.session),
            Task::Trials => why::duty_trials(),
            Task::Worker(ticket) => why::duty_watch(ticket),
            Task::Health => why::duty_health(),
            Task::Poll => why::duty_poll(),
            Task::Assess => why::duty_assess(),
            Task::Post => why::duty_post(),
            Task::Statuses => why::duty_statuses(),
            Task::Schedules => why::duty_schedules(),
        }
    }
}

impl Concierge {
    /// The duty's parts at this moment. They change only with a commit.
    pub async fn parts(&self, duty: Duty) -> Result<Vec<Part>, Error> {
        let host = &self.settings.host;
        let tasks = match duty {
            Duty::Queue => {
                self.refresh_projects().await?;
                if self.settings.projects.is_empty() { vec![Task::Queue] } else { vec![Task::Queue, Task::MergeQueues] }
            }
            Duty::Outbox => vec![Task::Outbox],
            Duty::Mail => self.store().routers_with_mail(host).await?.into_iter().map(Task::Router).collect(),
            Duty::Watch => {
                let running = self.store().tickets(TicketQuery::Running(host.clone()), u32::MAX).await?;
                let workers = running.into_iter().map(|ticket| Task::Worker(ticket.id));
                [Task::Trials].into_iter().chain(workers).chain([Task::Health]).collect()
            }
            Duty::Poll => vec![Task::Poll, Task::HourlyLimits],
            Duty::Assess => vec![Task::Assess],
            Duty::Post => vec![Task::Post, Task::Statuses],
            Duty::Schedules => Vec::from_iter(self.store().next_schedule().await?.map(|_| Task::Schedules)),
        };
        Ok(tasks.into_iter().map(Part).collect())
    }

    pub async fn step_part(&self, Part(task): &Part) -> Result<Agenda, Error> {
        self.refresh_projects().await?;
        let until = |next| Agenda { jobs: Vec::new(), next };
        match task {
            Task::Queue => self.run_queue().await,
            Task::MergeQueues => self.run_merge_queues().await,
            Task::Outbox => self.due_effects().await,
            Task::Router(router) => retrying(|| self.process_mail(router)).await.map(until),
            Task::Trials => retrying(|| self.due_trials()).await,
            Task::Worker(ticket) => retrying(|| self.watch(ticket)).await.map(until),
            Task::Health => self.check_health().await.map(Some).map(until),
            Task::Poll | Task::HourlyLimits | Task::Assess | Task::Post | Task::Statuses if !self.leads().await? => {
                Ok(Agenda::default())
            }
            Task::Poll => self.due_polls().await,
            Task::HourlyLimits => retrying(|| self.release_hourly_holds()).await,
            Task::Assess => self.due_assessments().await,
            Task::Post => self.due_deliveries().await,
            Task::Statuses => self.due_statuses().await,
            Task::Schedules => retrying(|| self.run_due_schedule()).await.map(until),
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

    /// Performs a job. An error means that its outcome could not be stored, and the job is then listed again.
    pub async fn perform(&self, job: &Job) -> Result<(), Error> {
        self.refresh_projects().await?;
        match &job.work {
            Work::Effect(effect) => Box::pin(self.dispatch(effect)).await,
            Work::Trial(service) => self.try_service(service).await,
            Work::LookAtBases => self.look_at_bases().await,
            Work::LookForReverts => self.look_for_reverts().await,
            Work::Poll(source) => self.poll(source).await,
            Work::Assess(decision) => self.assess(decision).await,
            Work::Status(due) => self.show_status(&due.0, &due.1).await,
            Work::Bulletin(channel) => self.deliver_bulletin(channel).await,
            Work::Post(message) => self.deliver(message).await,
        }
    }
}
