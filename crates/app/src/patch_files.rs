//! Watching the files from which the Harness takes our config.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use concierge_domain::Concierge;
use concierge_dsh::{Bridge, Hello};
use concierge_ports::inbound::signals::{Condition, HarnessSignals};
use concierge_ports::why::{self, Why};
use tokio::time::{Instant, sleep};

use crate::config::patch_file::{self, Mistake, PatchFile};

pub const NAME: &str = "cordis.patch.yml";
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// The Harness reloads the plugin within this time of a change to its config.
const RELOAD_TIME: Duration = Duration::from_secs(4);

fn read(path: &Path) -> PatchFile {
    patch_file::read(&String::from_utf8_lossy(&fs::read(path).unwrap_or_default()))
}

fn placed(path: &Path, line: u64, remark: &Why) -> Why {
    why::at_config_line(line, path.display(), remark)
}

/// Each names its file and line.
pub fn mistakes(paths: &[PathBuf]) -> Vec<Mistake> {
    let in_file = |path: &Path, it: Mistake| Mistake { what: placed(path, it.line, &it.what), ..it };
    paths.iter().flat_map(|path| read(path).mistakes.into_iter().map(move |it| in_file(path, it))).collect()
}

fn joined(mistakes: Vec<Mistake>) -> Option<Why> {
    let all: Vec<_> = mistakes.into_iter().map(|mistake| mistake.what).collect();
    Why::join(&all, why::two_clauses)
}

pub struct PatchFiles {
    /// A later one overrules an earlier one.
    pub paths: Vec<PathBuf>,
    /// The latest reason for refusing to start, and when it was seen.
    refused: Mutex<Option<(Why, Instant)>>,
}

impl PatchFiles {
    pub fn of(hello: &Hello) -> Self {
        let paths = hello.patch_file.iter().cloned().chain([hello.dsh_home.join(NAME)]).collect();
        Self { paths, refused: Mutex::default() }
    }

    /// The remark about a key, after that key's file and line if those are known.
    pub fn with_place(&self, key: &str, remark: Why) -> Why {
        let in_file = |path: &PathBuf| Some(placed(path, *read(path).lines.get(key)?, &remark));
        self.paths.iter().rev().find_map(in_file).unwrap_or(remark)
    }

    /// Why the engine may not start. A file that does not parse is no reason by itself, since our config is from before.
    pub fn refusal(&self, is_config_wrong: bool) -> Option<Why> {
        let (found, mut refused) = (mistakes(&self.paths), self.refused.lock().unwrap_or_else(PoisonError::into_inner));
        let counts = is_config_wrong || refused.is_some() || found.iter().any(|mistake| mistake.loses_config);
        if let Some(problem) = joined(found).filter(|_| counts) {
            *refused = Some((problem, Instant::now()));
        }
        // A correction may bring a new config, and no work may start under this one meanwhile.
        refused.take_if(|(_, seen)| seen.elapsed() > RELOAD_TIME);
        refused.as_ref().map(|(problem, _)| problem.clone())
    }
}

pub async fn watch(paths: Vec<PathBuf>, core: Arc<Concierge>, bridge: Bridge) {
    let (mut last_seen, mut told) = (None, None);
    loop {
        let problem = joined(mistakes(&paths)).map(why::config_has_no_effect);
        // An editor may have been half-way through saving.
        let is_steady = problem.is_none() || problem == last_seen;
        if is_steady
            && told.as_ref() != Some(&problem)
            && core.condition(Condition::Config, problem.clone()).await.is_ok()
        {
            if let Some(problem) = problem.as_ref().map(Why::english) {
                tracing::warn!("{problem}");
                bridge.say(&problem);
            }
            told = Some(problem.clone());
        }
        last_seen = problem;
        sleep(LOOK_EVERY).await;
    }
}
