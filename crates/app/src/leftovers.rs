//! Ends the processes that a worker's commands have left running. The sandbox does that only on Linux, and only if it
//! is on.
//!
//! The shim gives each command of a round the variable [`MARK`], as `<run>/<worker's Session>`, and every process that
//! the command starts inherits it. A run is one load of the shim, and its id is random.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, iter, thread};

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

use crate::whole_file;

const MARK: &str = "DSH_CONCIERGE_ROUND";
const LAST_RUN: &str = "last-run.json";
/// Time for git to remove its locks, or a server its socket.
const GRACE: Duration = Duration::from_millis(500);
const KILL_TIMEOUT: Duration = Duration::from_millis(1500);
const PAUSE: Duration = Duration::from_millis(20);

/// The last run, with its state directory. A copy of the directory has this file too, and must leave the original's
/// commands alone.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct LastRun {
    state_dir: PathBuf,
    run: String,
}

/// Ends the commands of the run that last had this state directory, whose lock the caller must hold.
pub async fn take_over(state_dir: &Path, run: &str) {
    let file = state_dir.join(LAST_RUN);
    let last = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<LastRun>(&bytes).ok());
    match last.filter(|last| last.state_dir == state_dir) {
        // Only the engine has restarted, so the workers' commands go on.
        Some(last) if last.run == run => return,
        Some(last) => end_or_warn(&last.run).await,
        None => {}
    }
    let note = serde_json::to_string(&LastRun { state_dir: state_dir.into(), run: run.into() });
    if let Err(error) = note.map_err(Into::into).and_then(|note| whole_file::write(&file, &note, 0o600)) {
        tracing::warn!(%error, "if the Harness and the engine are both killed, the next will not find their commands");
    }
}

pub async fn end_or_warn(scope: &str) {
    if let Err(error) = end(scope.into()).await {
        tracing::warn!(%error, "commands were left running");
    }
}

/// Ends the processes of a run, or of one worker in it.
pub async fn end(scope: String) -> anyhow::Result<()> {
    tokio::task::spawn_blocking(move || end_marked(&format!("{MARK}={scope}"))).await?
}

fn end_marked(mark: &str) -> anyhow::Result<()> {
    // The processes that were signalled, which are still recognised if their parent dies first. The start time tells
    // one from a later process with the same id.
    let mut signalled = HashSet::new();
    let (began, mut is_forced) = (Instant::now(), false);
    let identity = |process: &Process| (process.pid(), process.start_time());
    loop {
        let mut system = System::new()?;
        let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        // A worker may have started this very Harness.
        let spared: Vec<_> = with_ancestors(&system, Pid::from_u32(std::process::id())).map(Process::pid).collect();
        let is_marked = |process: &Process| {
            signalled.contains(&identity(process)) || process.environ().iter().any(|entry| is_within(entry, mark))
        };
        // A process that has cleared or overwritten its environment is recognised by its ancestors.
        let is_left = |process: &&Process| {
            process.status() != ProcessStatus::Zombie
                && with_ancestors(&system, process.pid())
                    .take_while(|each| !spared.contains(&each.pid()))
                    .any(is_marked)
        };
        let left: Vec<_> = system.processes().values().filter(is_left).collect();
        if left.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = left.iter().map(|each| format!("{} ({})", each.pid(), each.name().display())).collect();
        ensure!(!is_forced || began.elapsed() < KILL_TIMEOUT, "these processes would not end: {}", names.join(", "));
        is_forced = !signalled.is_empty() && began.elapsed() >= GRACE;
        for process in left {
            let is_new = signalled.insert(identity(process));
            // Windows has no polite signal.
            if is_forced || is_new && process.kill_with(Signal::Term).is_none() {
                process.kill();
            }
        }
        thread::sleep(PAUSE);
    }
}

fn is_within(entry: &OsString, mark: &str) -> bool {
    let rest = entry.as_encoded_bytes().strip_prefix(mark.as_bytes());
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(b"/"))
}

/// A process, its parent, and so on. Windows still names a parent that is gone, whose id a younger process may have.
fn with_ancestors(system: &System, pid: Pid) -> impl Iterator<Item = &Process> {
    let parent = |child: &&Process| system.process(child.parent()?).filter(|it| it.start_time() <= child.start_time());
    iter::successors(system.process(pid), parent).take(system.processes().len())
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Child, Command, Stdio};

    use super::*;

    /// Each script prints a line once it is under way, and runs until its input is closed.
    fn start(mark: &str, script: &str) -> Child {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).env(MARK, mark).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = shell.spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        child
    }

    fn is_running(child: &mut Child) -> bool {
        child.try_wait().unwrap().is_none()
    }

    const PLAIN: &str = "echo; read _";

    #[tokio::test]
    async fn only_the_marked_and_their_descendants_end() {
        let run = fastrand::u64(..).to_string();
        let mut stubborn = start(&format!("{run}/t-1"), r#"env -i sh -c 'trap "" TERM; echo; read _'; true"#);
        let mut others = [format!("{run}/t-10"), format!("{run}0/t-1")].map(|mark| start(&mark, PLAIN));

        end(format!("{run}/t-1")).await.unwrap();
        // The output closes with the last process that holds it.
        assert_eq!(stubborn.stdout.take().unwrap().read(&mut [0]).unwrap(), 0);
        assert!(!is_running(&mut stubborn));
        assert_eq!(others.each_mut().map(is_running), [true, true]);
        end(run).await.unwrap();
        assert_eq!(others.each_mut().map(is_running), [false, true]);
    }

    #[tokio::test]
    async fn only_a_new_run_on_the_same_directory_ends_the_last_one() {
        let ([state, copy], run) = ([(); 2].map(|()| tempfile::tempdir().unwrap()), fastrand::u64(..).to_string());
        take_over(state.path(), &run).await;
        let mut command = start(&format!("{run}/t-1"), PLAIN);
        fs::copy(state.path().join(LAST_RUN), copy.path().join(LAST_RUN)).unwrap();

        take_over(state.path(), &run).await;
        take_over(copy.path(), "another").await;
        assert!(is_running(&mut command));
        take_over(state.path(), "next").await;
        assert!(!is_running(&mut command));
    }
}
