//! The engine's process, as tasks that move only when the simulation picks them. A crash drops them all where they are.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Waker};

use concierge_domain::{Agenda, Concierge, Duty, Job};
use concierge_ports::Timestamp;
use futures_util::FutureExt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    Recovery,
    Step(usize),
    Job(usize, String),
    /// A call by a person.
    Attended(u64),
    /// A call by a model alone.
    Unattended(u64),
}

pub struct Engine {
    pub core: Rc<Concierge>,
    tasks: BTreeMap<Task, Pin<Box<dyn Future<Output = ()>>>>,
    /// The latest job of each duty's lanes.
    lanes: BTreeMap<(usize, String), Job>,
    agendas: Rc<RefCell<Vec<(usize, Agenda)>>>,
    deadlines: [Option<Timestamp>; Duty::ALL.len()],
    has_recovered: Rc<RefCell<bool>>,
    calls: u64,
}

/// For a call that never pauses, as reads do not.
pub fn now<T>(call: impl Future<Output = T>) -> T {
    call.now_or_never().unwrap()
}

impl Engine {
    pub fn start(core: Concierge) -> Self {
        let (tasks, lanes, agendas, deadlines, has_recovered) = Default::default();
        Self { core: Rc::new(core), tasks, lanes, agendas, deadlines, has_recovered, calls: 0 }
    }

    pub fn is_up(&self) -> bool {
        *self.has_recovered.borrow()
    }

    pub fn is_at_rest(&self) -> bool {
        self.tasks.is_empty()
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        self.deadlines.iter().flatten().min().copied()
    }

    pub fn call(&mut self, is_attended: bool, call: impl AsyncFnOnce(&Concierge) + 'static) {
        self.calls += 1;
        let task = if is_attended { Task::Attended(self.calls) } else { Task::Unattended(self.calls) };
        let core = self.core.clone();
        self.tasks.insert(task, Box::pin(async move { call(&core).await }));
    }

    /// What a commit, a timer or an event from the Harness does. It may come at any time, and any number of times.
    pub fn wake(&mut self, duty: usize) {
        let (core, agendas, has_recovered) = (self.core.clone(), self.agendas.clone(), self.has_recovered.clone());
        if self.is_up() {
            let step = async move {
                let agenda = core.step(Duty::ALL[duty]).await;
                agendas.borrow_mut().extend(agenda.ok().map(|agenda| (duty, agenda)));
            };
            self.tasks.entry(Task::Step(duty)).or_insert(Box::pin(step));
        } else {
            let recover = async move { *has_recovered.borrow_mut() = core.recover().await.is_ok() };
            self.tasks.entry(Task::Recovery).or_insert(Box::pin(recover));
        }
    }

    /// Moves one task on to its next pause, and returns which.
    pub fn advance(&mut self, rng: &mut fastrand::Rng) -> Option<Task> {
        let task = rng.choice(self.tasks.keys())?.clone();
        if self.tasks.get_mut(&task)?.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
            self.tasks.remove(&task);
        }
        for (duty, Agenda { jobs, next }) in self.agendas.take() {
            self.deadlines[duty] = next;
            self.follow(duty, jobs);
        }
        Some(task)
    }

    /// As the runner does: one job at a time in a lane, and one that is no longer listed is dropped if it may be.
    fn follow(&mut self, duty: usize, jobs: Vec<Job>) {
        self.lanes.retain(|(of, _), job| {
            let task = Task::Job(*of, job.id.clone());
            if *of == duty && !job.must_finish() && jobs.iter().all(|listed| listed.id != job.id) {
                self.tasks.remove(&task);
            }
            self.tasks.contains_key(&task)
        });
        for job in jobs {
            if let Entry::Vacant(lane) = self.lanes.entry((duty, job.lane.clone())) {
                let (core, job) = (self.core.clone(), lane.insert(job).clone());
                self.tasks
                    .insert(Task::Job(duty, job.id.clone()), Box::pin(async move { drop(core.perform(&job).await) }));
            }
        }
    }
}
