//! Runs one duty of the core. Each of its parts steps, starts its jobs, and sleeps until its deadline or until something
//! changes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use concierge_domain::{Agenda, Concierge, Duty, Job, Part};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::why;
use tokio::sync::watch::Receiver;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until};

use crate::failures::{AFTER_FAILURE, Failures, Streak};
use crate::system::System;

const WRITABLE_AT: &str = "writable_at";
/// Timers stand still while the machine sleeps, so a deadline is compared with the clock at least this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

/// The least time between two steps of a duty. Every commit wakes every duty, so those that nobody waits for are
/// throttled.
fn throttle(duty: Duty) -> Option<Duration> {
    match duty {
        Duty::Watch | Duty::Poll | Duty::Schedules => Some(Duration::from_millis(100)),
        Duty::Assess => Some(Duration::from_millis(20)),
        Duty::Queue | Duty::Outbox | Duty::Mail | Duty::Post => None,
    }
}

#[derive(Clone)]
struct Runner {
    core: Arc<Concierge>,
    duty: Duty,
    failures: Failures,
    commits: Receiver<()>,
    sessions: Receiver<()>,
}

pub async fn run(core: Arc<Concierge>, duty: Duty, commits: Receiver<()>, sessions: Receiver<()>) {
    let failures = Failures::default();
    let runner = Runner { core: core.clone(), duty, failures: failures.clone(), commits, sessions };
    tokio::join!(runner.follow_parts(), failures.show(&core, duty));
}

impl Runner {
    async fn follow_parts(mut self) {
        let (mut tasks, mut running) = (JoinSet::new(), BTreeMap::<Part, AbortHandle>::new());
        let streak = self.failures.streak(why::duty_finding_work());
        loop {
            let began = Instant::now();
            self.commits.mark_unchanged();
            let Some(parts) = streak.attempt(self.core.parts(self.duty)).await else {
                sleep(AFTER_FAILURE).await;
                continue;
            };
            running.extract_if(.., |part, _| !parts.contains(part)).for_each(|(_, task)| task.abort());
            for part in parts {
                running.entry(part.clone()).or_insert_with(|| tasks.spawn(self.clone().keep_stepping(part)));
            }
            while tasks.try_join_next().is_some() {}
            self.throttle(began).await;
            tokio::select! {
                Ok(()) = self.commits.changed() => {}
                () = sleep(LONGEST_SLEEP) => {}
            }
        }
    }

    async fn keep_stepping(mut self, part: Part) {
        let (mut jobs, streak) = (Jobs::default(), self.failures.streak(part.activity()));
        loop {
            let began = Instant::now();
            self.commits.mark_unchanged();
            self.sessions.mark_unchanged();
            let Some(Agenda { jobs: due, next }) = streak.attempt(self.core.step_part(&part)).await else {
                sleep(AFTER_FAILURE).await;
                continue;
            };
            jobs.follow(&self, due);
            self.throttle(began).await;
            let wait = next.map_or(LONGEST_SLEEP, |next| next.since(System.now()).min(LONGEST_SLEEP));
            tokio::select! {
                Ok(()) = self.commits.changed() => {}
                Ok(()) = self.sessions.changed() => {}
                Some(_) = jobs.tasks.join_next() => {}
                () = sleep(wait) => {}
            }
        }
    }

    async fn throttle(&self, began: Instant) {
        if let Some(throttle) = throttle(self.duty) {
            sleep_until(began + throttle).await;
        }
    }
}

#[derive(Default)]
struct Jobs {
    tasks: JoinSet<()>,
    by_lane: HashMap<String, (Job, AbortHandle)>,
    /// Kept for as long as a lane is listed, so that a job which fails each time is counted.
    streaks: HashMap<String, Arc<Streak>>,
}

impl Jobs {
    fn follow(&mut self, runner: &Runner, due: Vec<Job>) {
        while self.tasks.try_join_next().is_some() {}
        let mut due: HashMap<_, _> = due.into_iter().map(|job| (job.lane.clone(), job)).collect();
        self.streaks.retain(|lane, _| due.contains_key(lane));
        self.by_lane.retain(|lane, (job, task)| {
            let is_listed = due.get(lane).is_some_and(|listed| listed.id == job.id);
            let goes_on = !task.is_finished() && (is_listed || job.must_finish());
            if goes_on {
                due.remove(lane);
            } else {
                task.abort();
            }
            goes_on
        });
        for (lane, job) in due {
            let streak =
                self.streaks.entry(lane.clone()).or_insert_with(|| runner.failures.streak(why::duty_job(&lane)).into());
            let task = self.tasks.spawn(perform(runner.core.clone(), job.clone(), streak.clone()));
            self.by_lane.insert(lane, (job, task));
        }
    }
}

async fn perform(core: Arc<Concierge>, job: Job, streak: Arc<Streak>) {
    if streak.attempt(core.perform(&job)).await.is_none() {
        // Doing it again may cost a model call or repeat a post, so that waits until the store takes a write.
        loop {
            sleep(streak.pause()).await;
            if core.remember(WRITABLE_AT, System.now().iso()).await.is_ok() {
                break;
            }
        }
    }
}
