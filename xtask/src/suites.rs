//! Runs the built tests, so that the cores stay busy while some of them wait.

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io, thread};

use anyhow::{Context, Result, ensure};
use concierge_testkit::package::PREBUILT_VARIABLE;
use concierge_testkit::process;

use crate::linted::{Build, Suite};
use crate::skips::{HARNESS, Skip};

/// How the names begin of the Harness tests that allow something only a few seconds. They run one at a time, and the
/// others yield the processor to them.
const TIMED: [&str; 6] = [
    "hosts::",
    "limits::outside::",
    "panel::live::",
    "projects::bad_input::",
    "sources::conversation::",
    "supervision::stopping::",
];

/// How the names begin of the Harness tests that mostly wait for a retry or a due time. They run with the timed ones,
/// which end long before the others do, so that they keep no core idle.
const WAITING: [&str; 3] = ["schedules::", "sources::receivers::", "supervision::providers::"];
/// The suites that run under a virtual clock. They use whatever processor time the Harness tests leave.
const UNTIMED: [&str; 2] = ["simulation", "scenarios"];
/// The tests that only `--all` runs, by their suite and how their names begin. They take the most processor time, and
/// the scenarios cover their rules too.
const LONG: [(&str, &str); 17] = [
    (HARNESS, "hosts::three_hosts_share"),
    (HARNESS, "panel::week::"),
    (HARNESS, "projects::branches::"),
    (HARNESS, "projects::burst::"),
    (HARNESS, "projects::checks::"),
    (HARNESS, "projects::clones::"),
    (HARNESS, "projects::colleague::"),
    (HARNESS, "projects::goal::"),
    (HARNESS, "projects::landing::"),
    (HARNESS, "projects::proof::"),
    (HARNESS, "projects::pull_requests::"),
    (HARNESS, "projects::red_base::"),
    (HARNESS, "projects::review::"),
    (HARNESS, "projects::revisions::"),
    (HARNESS, "supervision::providers::"),
    ("simulation", "each_sabotage_is_caught"),
    ("simulation", "postgres::the_invariants_hold_on_three_hosts"),
];

pub struct Runner<'a> {
    pub build: &'a Build,
    pub package: &'a Path,
    pub skips: &'a [Skip],
    /// Whether the long tests run too.
    pub is_all: bool,
}

impl Runner<'_> {
    /// Every suite but the Harness's and the untimed ones, one to a core.
    pub fn run_without_harness(&self) -> Result<()> {
        let suites: Vec<_> = self
            .build
            .suites
            .iter()
            .filter(|suite| suite.name != HARNESS && !UNTIMED.contains(&suite.name.as_str()))
            .collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let own = std::iter::from_fn(|| suites.get(next.fetch_add(1, Ordering::Relaxed)));
            own.map(|suite| self.run_whole(suite)).collect::<Vec<_>>()
        };
        let cores = thread::available_parallelism()?.get();
        let outcomes: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            workers.into_iter().flat_map(join).collect()
        });
        all(outcomes)
    }

    pub fn run_in_harness(&self) -> Result<()> {
        let suite = self.build.suites.iter().find(|suite| suite.name == HARNESS).context("no Harness suite")?;
        let prefixes = [&TIMED[..], &WAITING].concat();
        require_tests(suite, &list(suite)?, &prefixes)?;
        let is_timed = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));

        let mut timed = self.select(Command::new(&suite.executable), suite, is_timed)?;
        timed.arg("--test-threads=1");
        let mut nice = Command::new("nice");
        nice.args(["-n", "5"]).arg(&suite.executable);
        let mut others = self.select(nice, suite, |name| !is_timed(name))?;
        others.arg(format!("--test-threads={}", thread::available_parallelism()?.get() + 1));
        thread::scope(|scope| {
            let timed = scope.spawn(|| run_captured("harness, timed", timed));
            let untimed = scope.spawn(|| {
                all(self
                    .build
                    .suites
                    .iter()
                    .filter(|suite| UNTIMED.contains(&suite.name.as_str()))
                    .map(|suite| self.run_when_idle(suite)))
            });
            all([succeeded(HARNESS, others.status()), join(timed), join(untimed)])
        })
    }

    fn run_when_idle(&self, suite: &Suite) -> Result<()> {
        let mut nice = Command::new("nice");
        nice.args(["-n", "19"]).arg(&suite.executable);
        run_captured(&suite.name, self.select(nice, suite, |_| true)?)
    }

    fn run_whole(&self, suite: &Suite) -> Result<()> {
        run_captured(&suite.name, self.select(Command::new(&suite.executable), suite, |_| true)?)
    }

    /// Completes the command that starts a suite, so that it runs the wanted tests that this machine can run.
    fn select(&self, mut command: Command, suite: &Suite, is_wanted: impl Fn(&str) -> bool) -> Result<Command> {
        command.current_dir(&suite.dir).env("CARGO_MANIFEST_DIR", &suite.dir).env(PREBUILT_VARIABLE, self.package);
        command.arg("--exact");
        let names = list(suite)?;
        let long: Vec<_> = LONG.iter().filter(|(of, _)| *of == suite.name).map(|(_, prefix)| *prefix).collect();
        require_tests(suite, &names, &long)?;
        for name in names {
            let is_left_out = !self.is_all && long.iter().any(|prefix| name.starts_with(prefix));
            if is_left_out || !is_wanted(&name) || self.skips.iter().any(|skip| skip.covers(&suite.name, &name)) {
                command.args(["--skip", &name]);
            }
        }
        Ok(command)
    }
}

/// A renamed test would otherwise drop out of its list unnoticed.
fn require_tests(suite: &Suite, names: &[String], prefixes: &[&str]) -> Result<()> {
    for prefix in prefixes {
        ensure!(names.iter().any(|name| name.starts_with(prefix)), "{prefix} names no test of {}", suite.name);
    }
    Ok(())
}

fn list(suite: &Suite) -> Result<Vec<String>> {
    let list = process::output(Command::new(&suite.executable).arg("--list"))?;
    Ok(list.lines().filter_map(|line| line.strip_suffix(": test")).map(str::to_owned).collect())
}

/// Prints all of a command's output at its end, so that no other's is mixed into it.
fn run_captured(name: &str, mut command: Command) -> Result<()> {
    // A pipe would stay open for as long as any process that a test left behind.
    let log = tempfile::NamedTempFile::new()?;
    let status = command.stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?).status();
    print!("--- {name}{}", String::from_utf8_lossy(&fs::read(&log)?));
    succeeded(name, status)
}

fn succeeded(name: &str, status: io::Result<ExitStatus>) -> Result<()> {
    let status = status.with_context(|| format!("cannot run {name}"))?;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(())
}

/// Names every failure, not only the first.
pub fn all(outcomes: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let failures: Vec<_> = outcomes.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

pub fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
