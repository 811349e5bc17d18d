//! Running a project's `setup` and `check` on one commit, in the sandbox.

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::{Duration, Instant};

use concierge_ports::outbound::checks::{CheckPlace, CheckRun, SharedFinder};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::outbound::shell::CommandOutput;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::ticket::Permission;
use concierge_ports::why;
use concierge_workdir::blocking;
use tokio::time::timeout;

use super::snapshot::Snapshot;
use super::trees::{self, Trees};
use super::{kept_log, log, strict};
use crate::git::{failed, is_commit_name};
use crate::port_ranges;
use crate::sandboxed::SandboxedCopy;

/// How often the output of a running command is copied to the kept log.
const LOG_INTERVAL: Duration = Duration::from_millis(500);

struct Checker<'a> {
    commit: &'a CommitId,
    secrets: &'a SharedFinder,
    /// The name under which the check holds its range of ports.
    owner: &'a Path,
    log: PathBuf,
}

pub async fn run(
    trees: &Trees,
    clone: SandboxedCopy<'_>,
    commit: &CommitId,
    place: CheckPlace,
    secrets: &SharedFinder,
) -> Result<CheckRun, RepositoryError> {
    if !is_commit_name(commit) {
        return Err(failed(why::branch_has_no_commit()));
    }
    // A build must write files, even if the Ticket's worker is read-only.
    let site = CloneSite { permission: clone.site.permission.max(Permission::WorkspaceWrite), ..clone.site };
    let clone = SandboxedCopy { site, ..clone };
    let guard = trees.acquire(&clone.directory.with_file_name(""), site).await;
    port_ranges::release(&guard.name);
    let log = kept_log::path(&clone.directory, commit);
    let checker = Checker { commit, secrets, owner: &guard.name, log };
    let tree = SandboxedCopy { directory: guard.directory(site), ..clone };
    // The previous check in this tree may have been abandoned with processes still running.
    tree.end_leftovers().await;
    let run = checker.in_tree(&tree, place == CheckPlace::Tree).await;
    tree.end_leftovers().await;
    run
}

impl Checker<'_> {
    async fn in_tree(&self, tree: &SandboxedCopy<'_>, mut may_keep: bool) -> Result<CheckRun, RepositoryError> {
        loop {
            let mut run = CheckRun::default();
            let began = Instant::now();
            let is_warm = trees::reset(tree, self.commit, may_keep).await?;
            trees::fill_sparse_tree(tree, self.commit).await?;
            run.has_kept_files = is_warm && !tree.site.project.keep.is_empty();
            run.times.files = began.elapsed();
            run.output = self.command(tree, Stage::Setup, &tree.site.project.setup).await?;
            run.reached_by_setup.clone_from(&run.output.reached);
            run.times.setup = began.elapsed() - run.times.files;
            if run.output.succeeded() {
                trees::mark_intact(tree)?;
                return self.check(tree, run).await;
            }
            if !is_warm || run.output.timed_out {
                return Ok(CheckRun { has_setup_failed: true, log: self.log_path(), ..run });
            }
            // Try again in a fresh tree. A cache may be corrupt, or `setup` may fail on a file of `keep`, as `mkdir`
            // does.
            may_keep = false;
        }
    }

    /// Runs `check`. The snapshot is taken after `setup`, so that only the check's own changes count as rewritten
    /// files.
    async fn check(&self, place: &SandboxedCopy<'_>, mut run: CheckRun) -> Result<CheckRun, RepositoryError> {
        let before = Snapshot::take(place).await?;
        let began = Instant::now();
        run.output = self.command(place, Stage::Check, &place.site.project.check).await?;
        run.times.check = began.elapsed();
        if !run.output.succeeded() {
            return Ok(CheckRun { log: self.log_path(), ..run });
        }
        Ok(CheckRun { rewritten: before.changes(place).await?, ..run })
    }

    async fn command(
        &self,
        place: &SandboxedCopy<'_>,
        stage: Stage,
        command: &Option<String>,
    ) -> Result<CommandOutput, RepositoryError> {
        let Some(command) = command else {
            return Ok(CommandOutput { exit_code: Some(0), ..CommandOutput::default() });
        };
        let command = log::with_log_file(&strict::command(command));
        let mut running = pin!(place.run(stage, self.owner, &command));
        let mut shown_bytes = None;
        let mut output = loop {
            match timeout(LOG_INTERVAL, &mut running).await {
                Ok(ended) => break ended?,
                Err(_) => shown_bytes = self.show_progress(&place.directory, shown_bytes).await,
            }
        };
        let directory = place.directory.clone();
        let to = self.log.clone();
        let secrets = self.secrets.clone();
        let taken = blocking(move || log::take(&directory, &mut output, &to, &secrets).map(|()| output));
        taken.await.map_err(failed)
    }

    /// Puts the output so far into the kept log, where another process can read it too. Returns the output's size. A
    /// failure is ignored, since the whole log is taken when the command ends.
    async fn show_progress(&self, directory: &Path, shown_bytes: Option<u64>) -> Option<u64> {
        let directory = directory.to_owned();
        let to = self.log.clone();
        let secrets = self.secrets.clone();
        blocking(move || log::copy_end(&directory, &to, &secrets, shown_bytes)).await.ok()
    }

    fn log_path(&self) -> Option<String> {
        Some(self.log.to_string_lossy().into_owned())
    }
}
