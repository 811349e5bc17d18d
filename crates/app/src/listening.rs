//! Keeps one connection open for each Source that listens.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use concierge_domain::Concierge;
use concierge_ports::records::source::Source;
use tokio::sync::watch::Receiver;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, timeout};

/// Under a flood of commits, the Sources are looked at no more often than this.
const REST: Duration = Duration::from_millis(200);
/// Another host's lease can run out with no commit.
const LOOK_AGAIN: Duration = Duration::from_secs(10);
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// From a pause of this length, the Source's health shows the trouble, and each try polls instead.
const LASTING: Duration = Duration::from_secs(8);
const LONGEST_PAUSE: Duration = Duration::from_mins(1);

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
        sleep(REST).await;
        timeout(LOOK_AGAIN, commits.changed()).await.ok();
    }
}

async fn stay_connected(core: Arc<Concierge>, source: Source) {
    let mut pause = Duration::ZERO;
    loop {
        let began = Instant::now();
        let outcome = core.listen(&source).await;
        let was_sound = outcome.is_ok() || began.elapsed() > LONGEST_PAUSE * 2;
        pause = if was_sound { SHORTEST_PAUSE } else { (pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE) };
        if let Err(why) = outcome {
            tracing::warn!(source = %source.id, why = why.english(), "a Source has lost its connection");
            if pause >= LASTING {
                core.cannot_listen(&source.id, &why).await.ok();
            }
        }
        sleep(pause).await;
    }
}
