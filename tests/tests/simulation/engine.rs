//! The engine's process, as tasks that move only when the simulation picks them. A crash drops them all where they are.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::Thread;

use concierge_domain::{Agenda, Concierge, Duty, Job, Part};
use concierge_ports::records::ids::SessionId;
use concierge_ports::records::time::Timestamp;

use crate::duties::{AFTER_FAILURE, Alarm, DutyState};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    Recovery,
    Lease,
    Step(Part),
    Job(Part, String),
    /// A call by a person.
    Attended(u64),
    /// A call by a model alone.
    Unattended(u64),
}

/// How a task ended.
enum Ended {
    /// With no agenda if it failed.
    Step(Option<Agenda>),
    /// With its lane.
    FailedJob(String),
    Otherwise,
}

/// How far a worker is on its way to its next model call.
#[derive(Clone, Copy, PartialEq)]
pub enum Permit {
    /// It waits for the engine: for the answer to a tool call, or for the verdict.
    Awaited,
    /// For a call in that turn.
    Given(u64),
}

pub struct Engine {
    pub core: Rc<Concierge>,
    pub permits: Rc<RefCell<BTreeMap<SessionId, Permit>>>,
    tasks: BTreeMap<Task, Pin<Box<dyn Future<Output = Ended>>>>,
    duties: [DutyState; Duty::ALL.len()],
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

/// For a call that never pauses, as those of the store do not. It waits out a real server's answers, so that a seed takes
/// the same course on every store.
pub fn now<T>(call: impl Future<Output = T>) -> T {
    let waker = Arc::new(Unpark(std::thread::current())).into();
    let mut call = pin!(call);
    HAS_PAUSED.set(false);
    loop {
        if let Poll::Ready(value) = call.as_mut().poll(&mut Context::from_waker(&waker)) {
            return value;
        }
        assert!(!HAS_PAUSED.take(), "a call has paused outside a task");
        std::thread::park();
    }
}

impl Engine {
    pub fn start(core: Concierge) -> Self {
        let (permits, tasks, duties, has_recovered, safe_until) = Default::default();
        Self { core: Rc::new(core), permits, tasks, duties, has_recovered, safe_until, calls: 0 }
    }

    pub fn is_up(&self) -> bool {
        *self.has_recovered.borrow()
    }

    pub fn is_at_rest(&self) -> bool {
        self.tasks.is_empty()
    }

    fn alarms(&self) -> impl Iterator<Item = Alarm> {
        self.duties.iter().flat_map(|duty| duty.parts.values().map(|part| part.alarm).chain([duty.alarm]))
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        self.alarms().filter_map(Alarm::time).min()
    }

    pub fn is_woken(&self) -> bool {
        self.is_up() && self.alarms().any(|alarm| alarm == Alarm::Now)
    }

    /// What an event from the Harness does.
    pub fn sessions_changed(&mut self) {
        self.duties.iter_mut().flat_map(|duty| duty.parts.values_mut()).for_each(|part| part.alarm = Alarm::Now);
    }

    /// What a commit does.
    pub fn store_changed(&mut self) {
        self.duties.iter_mut().for_each(|duty| duty.alarm = Alarm::Now);
        self.sessions_changed();
    }

    fn spawn(&mut self, task: Task, call: impl Future<Output = ()> + 'static) {
        self.tasks.entry(task).or_insert(Box::pin(async move {
            call.await;
            Ended::Otherwise
        }));
    }

    pub fn call(&mut self, is_attended: bool, call: impl AsyncFnOnce(&Concierge) + 'static) {
        self.calls += 1;
        let task = if is_attended { Task::Attended(self.calls) } else { Task::Unattended(self.calls) };
        let core = self.core.clone();
        self.spawn(task, async move { call(&core).await });
    }

    /// Steps those parts of the duty that have a reason to. That may come late, but never without one.
    pub fn wake(&mut self, duty: usize, time: Timestamp) {
        if !self.is_up() {
            let (core, has_recovered) = (self.core.clone(), self.has_recovered.clone());
            return self.spawn(Task::Recovery, async move {
                *has_recovered.borrow_mut() = core.keep_lease().await.is_ok() && core.recover().await.is_ok()
            });
        }
        if self.duties[duty].alarm.is_due(time) {
            self.list_parts(duty, time);
        }
        for (part, state) in self.duties[duty].parts.iter_mut().filter(|(_, state)| state.alarm.is_due(time)) {
            if let Entry::Vacant(free) = self.tasks.entry(Task::Step(part.clone())) {
                let (core, part) = (self.core.clone(), part.clone());
                state.alarm = Alarm::Never;
                free.insert(Box::pin(async move { Ended::Step(core.step_part(&part).await.ok()) }));
            }
        }
    }

    fn list_parts(&mut self, duty: usize, time: Timestamp) {
        let (listed, state) = (now(self.core.parts(Duty::ALL[duty])), &mut self.duties[duty]);
        state.alarm = if listed.is_ok() { Alarm::Never } else { Alarm::At(time + AFTER_FAILURE) };
        let Ok(listed) = listed else { return };
        for (gone, _) in state.parts.extract_if(.., |part, _| !listed.contains(part)) {
            self.tasks.retain(|task, _| !matches!(task, Task::Step(part) | Task::Job(part, _) if *part == gone));
        }
        for part in listed {
            state.parts.entry(part).or_default();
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
            self.spawn(Task::Lease, renew);
        }
    }

    /// As the engine does, it drops its duties but not its calls, and has to recover.
    pub fn stop_if_lease_is_lost(&mut self, time: Timestamp) -> bool {
        let is_lost = self.safe_until.get().is_some_and(|until| until <= time);
        if is_lost {
            self.safe_until.set(None);
            self.has_recovered.replace(false);
            self.duties = Default::default();
            self.tasks.retain(|task, _| matches!(task, Task::Attended(_) | Task::Unattended(_)));
        }
        is_lost
    }

    /// Moves one task on to its next pause, or to a lock that another holds, and returns which.
    pub fn advance(&mut self, rng: &mut fastrand::Rng, time: Timestamp) -> Option<Task> {
        let task = rng.choice(self.tasks.keys())?.clone();
        let mut context = Context::from_waker(Waker::noop());
        if let Poll::Ready(ended) = self.tasks.get_mut(&task)?.as_mut().poll(&mut context) {
            self.tasks.remove(&task);
            if let Task::Step(part) | Task::Job(part, _) = &task {
                self.follow(part, ended, time);
            }
        }
        Some(task)
    }

    /// As the runner does: one job at a time in a lane, and one that is no longer listed is dropped if it may be.
    fn follow(&mut self, part: &Part, ended: Ended, time: Timestamp) {
        let state = self.duties.iter_mut().find_map(|duty| duty.parts.get_mut(part)).unwrap();
        let Agenda { jobs, next } = match ended {
            Ended::Step(Some(agenda)) => agenda,
            Ended::Step(None) => return state.alarm.no_later_than(time + AFTER_FAILURE),
            Ended::FailedJob(lane) => {
                state.failed_at.insert(lane, time);
                return state.alarm.no_later_than(time + AFTER_FAILURE);
            }
            Ended::Otherwise => return state.alarm = Alarm::Now,
        };
        next.into_iter().for_each(|next| state.alarm.no_later_than(next));
        let task = |job: &Job| Task::Job(part.clone(), job.id.clone());
        state.lanes.retain(|_, job| {
            if !job.must_finish() && jobs.iter().all(|listed| listed.id != job.id) {
                self.tasks.remove(&task(job));
            }
            self.tasks.contains_key(&task(job))
        });
        for job in jobs {
            if state.failed_at.get(&job.lane) == Some(&time) {
                state.alarm.no_later_than(time + AFTER_FAILURE);
            } else if let Entry::Vacant(lane) = state.lanes.entry(job.lane.clone()) {
                let (core, job) = (self.core.clone(), lane.insert(job).clone());
                self.tasks.insert(
                    task(&job),
                    Box::pin(async move {
                        core.perform(&job).await.map_or(Ended::FailedJob(job.lane), |()| Ended::Otherwise)
                    }),
                );
            }
        }
    }
}
