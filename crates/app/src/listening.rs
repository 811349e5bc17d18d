//! Keeps one connection open for each Source that listens.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use concierge_domain::Concierge;
use concierge_ports::backoff::{Backoff, Retries};
use concierge_ports::records::source::Source;
use tokio::sync::watch::Receiver;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, timeout};

/// Under a flood of commits, the Sources are looked at no more often than this.
const THROTTLE: Duration = Duration::from_millis(200);
/// The Sources are read at least this often, since another host's lease can run out with no commit.
const POLL_INTERVAL: Duration = Duration::from_secs(10);
const RECONNECTS: Backoff = Backoff::new(Duration::from_millis(500), Duration::from_mins(1));
/// Once the pause is this long, the Source's health shows the failure, and each attempt also polls.
const UNHEALTHY_FROM: Duration = Duration::from_secs(8);
/// A connection that has lasted this long was healthy, however it ended.
const HEALTHY_AFTER: Duration = Duration::from_mins(2);

pub async fn run(core: Arc<Concierge>, mut commits: Receiver<()>) {
    let (mut tasks, mut running) = (JoinSet::new(), BTreeMap::<_, AbortHandle>::new());
    loop {
        commits.mark_unchanged();
        if let Ok(sources) = core.listening_sources().await {
            let wanted: BTreeMap<_, _> = sources.into_iter().map(|it| ((it.id.clone(), it.revision), it)).collect();
            let ended = running.extract_if(.., |key, task| task.is_finished() || !wanted.contains_key(key));
            ended.for_each(|(_, task)| task.abort());
            for (key, source) in wanted {
                running.entry(key).or_insert_with(|| tasks.spawn(stay_connected(core.clone(), source)));
            }
        }
        while tasks.try_join_next().is_some() {}
        sleep(THROTTLE).await;
        timeout(POLL_INTERVAL, commits.changed()).await.ok();
    }
}

async fn stay_connected(core: Arc<Concierge>, source: Source) {
    let mut retries = Retries::default();
    loop {
        let began = Instant::now();
        let outcome = core.listen(&source).await;
        if outcome.is_ok() || began.elapsed() > HEALTHY_AFTER {
            retries.reset();
        }
        let pause = retries.next_wait(RECONNECTS);
        if let Err(why) = outcome {
            tracing::warn!(source = %source.id, why = why.english(), "a Source has lost its connection");
            if pause >= UNHEALTHY_FROM {
                core.cannot_listen(&source.id, &why).await.ok();
            }
        }
        sleep(pause).await;
    }
}
