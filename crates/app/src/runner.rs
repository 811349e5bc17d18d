//! Runs one duty of the core: step, start its jobs, and sleep until its deadline or until something changes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use concierge_domain::{Agenda, Concierge, Duty, Job};
use concierge_ports::Clock;
use tokio::sync::watch::Receiver;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until};

use crate::system::System;

/// The pause after the store has failed, as on a full disk.
pub const AFTER_FAILURE: Duration = Duration::from_secs(2);
const WRITABLE_AT: &str = "writable_at";
/// Timers stand still while the machine sleeps, so a deadline is compared with the clock at least this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

/// Every commit wakes every duty. Under a flood, those for which nobody waits step no more often than this.
fn rest(duty: Duty) -> Option<Duration> {
    match duty {
        Duty::Watch | Duty::Poll => Some(Duration::from_millis(100)),
        Duty::Assess => Some(Duration::from_millis(20)),
        Duty::Queue | Duty::Outbox | Duty::Mail | Duty::Post => None,
    }
}

pub async fn run(core: Arc<Concierge>, duty: Duty, mut commits: Receiver<()>, mut sessions: Receiver<()>) {
    let mut jobs = Jobs::default();
    loop {
        let began = Instant::now();
        commits.mark_unchanged();
        sessions.mark_unchanged();
        let Agenda { jobs: due, next } = match core.step(duty).await {
            Ok(agenda) => agenda,
            Err(error) => {
                tracing::error!(?duty, %error, "a step failed and will be tried again");
                sleep(AFTER_FAILURE).await;
                continue;
            }
        };
        jobs.follow(&core, due);
        if let Some(rest) = rest(duty) {
            sleep_until(began + rest).await;
        }
        let wait = next.map_or(LONGEST_SLEEP, |next| next.since(System.now()).min(LONGEST_SLEEP));
        tokio::select! {
            Ok(()) = commits.changed() => {}
            Ok(()) = sessions.changed() => {}
            Some(_) = jobs.tasks.join_next() => {}
            () = sleep(wait) => {}
        }
    }
}

#[derive(Default)]
struct Jobs {
    tasks: JoinSet<()>,
    by_lane: HashMap<String, (Job, AbortHandle)>,
}

impl Jobs {
    fn follow(&mut self, core: &Arc<Concierge>, due: Vec<Job>) {
        while self.tasks.try_join_next().is_some() {}
        let mut due: HashMap<_, _> = due.into_iter().map(|job| (job.lane.clone(), job)).collect();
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
            let task = self.tasks.spawn(perform(core.clone(), job.clone()));
            self.by_lane.insert(lane, (job, task));
        }
    }
}

async fn perform(core: Arc<Concierge>, job: Job) {
    if let Err(error) = core.perform(&job).await {
        tracing::error!(lane = job.lane, %error, "a job's outcome could not be stored, so it will be done again");
        // Doing it again may cost a model call or repeat a post, so that waits until the store takes a write.
        loop {
            sleep(AFTER_FAILURE).await;
            if core.remember(WRITABLE_AT, System.now().iso()).await.is_ok() {
                break;
            }
        }
    }
}
