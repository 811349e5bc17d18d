//! The engine's process, as tasks that move only when the simulation picks them. A crash drops them all where they are.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Wake};
use std::thread::Thread;

use concierge_domain::{Agenda, Concierge, Duty, Job};
use concierge_ports::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    Recovery,
    Lease,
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
    /// On the database's clock.
    safe_until: Rc<Cell<Option<Timestamp>>>,
    calls: u64,
}

thread_local! {
    static HAS_PAUSED: Cell<bool> = const { Cell::new(false) };
}

/// Lets the simulation pick what happens next.
pub async fn pause() {
    let mut is_first = true;
    poll_fn(|_| {
        HAS_PAUSED.set(std::mem::take(&mut is_first));
        if HAS_PAUSED.get() { Poll::Pending } else { Poll::Ready(()) }
    })
    .await;
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Waits out a real server's answers, so that a seed takes the same course on every store.
fn until_pause<T>(mut call: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Option<T> {
    let waker = Arc::new(Unpark(std::thread::current())).into();
    loop {
        match call.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return Some(value),
            Poll::Pending if HAS_PAUSED.take() => return None,
            Poll::Pending => std::thread::park(),
        }
    }
}

/// For a call that never pauses, as reads do not.
pub fn now<T>(call: impl Future<Output = T>) -> T {
    until_pause(pin!(call)).unwrap()
}

impl Engine {
    pub fn start(core: Concierge) -> Self {
        let (tasks, lanes, agendas, deadlines, has_recovered, safe_until) = Default::default();
        Self { core: Rc::new(core), tasks, lanes, agendas, deadlines, has_recovered, safe_until, calls: 0 }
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
            let recover = async move {
                *has_recovered.borrow_mut() = core.keep_lease().await.is_ok() && core.recover().await.is_ok()
            };
            self.tasks.entry(Task::Recovery).or_insert(Box::pin(recover));
        }
    }

    pub fn renew(&mut self, asked_at: Timestamp) {
        let (core, safe_until) = (self.core.clone(), self.safe_until.clone());
        let renew = async move {
            if let Ok(tenure) = core.keep_lease().await {
                safe_until.set(tenure.safe_for.map(|time| asked_at + time));
            }
        };
        if self.is_up() {
            self.tasks.entry(Task::Lease).or_insert(Box::pin(renew));
        }
    }

    /// As the engine does, it drops its duties but not its calls, and has to recover.
    pub fn stop_if_lease_is_lost(&mut self, time: Timestamp) -> bool {
        let is_lost = self.safe_until.get().is_some_and(|until| until <= time);
        if is_lost {
            self.safe_until.set(None);
            self.has_recovered.replace(false);
            self.tasks.retain(|task, _| matches!(task, Task::Attended(_) | Task::Unattended(_)));
        }
        is_lost
    }

    /// Moves one task on to its next pause, and returns which.
    pub fn advance(&mut self, rng: &mut fastrand::Rng) -> Option<Task> {
        let task = rng.choice(self.tasks.keys())?.clone();
        if until_pause(self.tasks.get_mut(&task)?.as_mut()).is_some() {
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
