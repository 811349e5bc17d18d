//! Running a project's `setup` and `check` on one commit, in the sandbox.

pub mod kept_log;
mod log;
pub mod trees;

use std::path::{Path, PathBuf};
use std::time::Instant;

use concierge_ports::outbound::checks::{CheckPlace, CheckRun, SharedFinder};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::outbound::shell::CommandOutput;
use concierge_ports::records::attachment::ATTACHED;
use concierge_ports::records::checkout::{FOR_OPERATOR, Stage};
use concierge_ports::records::ticket::Permission;

use self::trees::Trees;
use crate::git::{failed, is_commit_name};
use crate::inside::Inside;
use crate::scratch::Scratch;
use crate::{copy, port_ranges};

/// Prints a name for the tracked files as they are, whatever has been staged or committed since.
const SNAPSHOT: &str = r#"export GIT_INDEX_FILE="$PWD/.git/concierge-index"
    rm -f "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"; cp -p .git/index "$GIT_INDEX_FILE"
    git add --update; now=$(git write-tree); rm "$GIT_INDEX_FILE""#;

struct Checker<'a> {
    commit: &'a str,
    secrets: &'a SharedFinder,
    /// Who has the range of ports.
    owner: &'a Path,
    log: Option<PathBuf>,
}

pub async fn run(
    trees: &Trees,
    clone: Inside<'_>,
    commit: &str,
    place: CheckPlace,
    secrets: &SharedFinder,
) -> Result<Option<CheckRun>, RepositoryError> {
    if !is_commit_name(commit) {
        return Err(failed("its branch has no commit"));
    }
    // A build writes, even if the worker may not.
    let site = CloneSite { permission: clone.site.permission.max(Permission::WorkspaceWrite), ..clone.site };
    let clone = Inside { site, ..clone };
    let turn = trees.take(&clone.directory.with_file_name(""), site).await;
    port_ranges::give_back(&turn.name);
    let log = kept_log::path(&clone.directory, commit);
    let checker = Checker { commit, secrets, owner: &turn.name, log: Some(log) };
    match place {
        CheckPlace::Tree | CheckPlace::EmptiedTree => {
            let tree = Inside { directory: turn.directory(site), ..clone };
            // The last check here may have been given up half-way.
            tree.end_leftovers().await;
            let run = checker.in_tree(&tree, place == CheckPlace::Tree).await;
            tree.end_leftovers().await;
            run.map(Some)
        }
        CheckPlace::Clone => checker.check(&clone, CheckRun::default()).await.map(Some),
        CheckPlace::CopyOfClone => Checker { log: None, ..checker }.in_copy(&clone).await,
    }
}

impl Checker<'_> {
    async fn in_tree(&self, tree: &Inside<'_>, mut may_keep: bool) -> Result<CheckRun, RepositoryError> {
        loop {
            let (mut run, began) = (CheckRun::default(), Instant::now());
            let is_warm = trees::reset(tree, self.commit, may_keep).await?;
            trees::widen(tree, self.commit).await?;
            run.times.files = began.elapsed();
            run.output = self.command(tree, Stage::Setup, &tree.site.project.setup).await?;
            run.reached_by_setup.clone_from(&run.output.reached);
            run.times.setup = began.elapsed() - run.times.files;
            if run.output.succeeded() {
                trees::set_up(tree)?;
                return self.check(tree, run).await;
            }
            if !is_warm || run.output.timed_out {
                return Ok(CheckRun { has_setup_failed: true, log: self.log_path(), ..run });
            }
            // It may be a `setup` that works only once, such as a `mkdir`.
            may_keep = false;
        }
    }

    async fn in_copy(&self, clone: &Inside<'_>) -> Result<Option<CheckRun>, RepositoryError> {
        let ignored = "git ls-files --others --ignored --exclude-standard --directory";
        let script = format!("{ignored} | grep -vxF -e {FOR_OPERATOR}/ -e {ATTACHED}/ | head -n 1");
        if clone.script(&script).await?.is_empty() {
            return Ok(None);
        }
        let folder = Scratch::beside(&clone.directory, crate::COPYING)?;
        let (from, to) = (clone.directory.clone(), folder.path().to_owned());
        crate::blocking(move || copy::self_contained(&from, &to)).await.map_err(failed)?;
        let copy = Inside { directory: folder.path().into(), borrows_as: Some(&clone.directory), ..*clone };
        // A commit that the merge queue has made is only in the project's repository.
        let fetch = format!("git cat-file -e {0} || git fetch --quiet --no-tags origin {0}", self.commit);
        copy.script(&format!("rm -f .git/index.lock; {fetch}; git reset --quiet --hard {}", self.commit)).await?;
        let run = self.check(&copy, CheckRun::default()).await;
        copy.end_leftovers().await;
        trees::discard(folder.path()).await.map_err(failed)?;
        run.map(Some)
    }

    /// What `setup` has changed before is not the check's doing.
    async fn check(&self, place: &Inside<'_>, mut run: CheckRun) -> Result<CheckRun, RepositoryError> {
        let before = place.script(&format!("{SNAPSHOT}; echo $now")).await?.trim().to_owned();
        if !is_commit_name(&before) {
            return Err(failed("git did not name the files"));
        }
        let began = Instant::now();
        run.output = self.command(place, Stage::Check, &place.site.project.check).await?;
        run.times.check = began.elapsed();
        if !run.output.succeeded() {
            return Ok(CheckRun { log: self.log_path(), ..run });
        }
        let changed =
            place.script(&format!("{SNAPSHOT}; git diff-tree -r --name-only {before} $now | head -n 50")).await?;
        Ok(CheckRun { rewritten: changed.lines().map(Into::into).collect(), ..run })
    }

    async fn command(
        &self,
        place: &Inside<'_>,
        stage: Stage,
        command: &Option<String>,
    ) -> Result<CommandOutput, RepositoryError> {
        let Some(command) = command else {
            return Ok(CommandOutput { exit_code: Some(0), ..CommandOutput::default() });
        };
        let mut output = place.run(stage, self.owner, &log::writing(command)).await?;
        let (directory, to, secrets) = (place.directory.clone(), self.log.clone(), self.secrets.clone());
        let taken =
            crate::blocking(move || log::take(&directory, &mut output, to.as_deref(), &secrets).map(|()| output));
        taken.await.map_err(failed)
    }

    fn log_path(&self) -> Option<String> {
        self.log.as_ref().map(|log| log.to_string_lossy().into_owned())
    }
}
