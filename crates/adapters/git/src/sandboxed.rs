//! Running commands in a working copy that a worker could write. They all run in that worker's sandbox.

use std::fs;
use std::path::{Path, PathBuf};

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError, Trust, WorkTree};
use concierge_ports::outbound::sandbox::{CommandSubject, Subject};
use concierge_ports::outbound::shell::{CommandOutput, Shell, ShellCall};
use concierge_ports::records::checkout::{Stage, branch_of};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::ticket::Permission;
use concierge_ports::why;
use concierge_workdir::layout;
use tempfile::TempDir;

use crate::git::{failed, is_commit_name, redact_stderr};
use crate::stopped::SettingsGuard;
use crate::{caches, port_ranges};

/// Git for a working copy. The git directory is named, or git would search upwards from a clone that has lost its
/// `.git`. Hooks are off because one could make the command fail.
const GIT: &str = "git --git-dir=.git --work-tree=. -c core.hooksPath=/dev/null";
/// The flags of this `git status` override settings that could hide changed files by accident.
pub const STATUS: &str = "--no-optional-locks -c core.quotePath=false status --porcelain=v2 --branch --show-stash \
    --untracked-files=normal --ignore-submodules=none";

/// Runs a script through a git alias. The Harness's shell may be PowerShell, but git always has an `sh`.
const SCRIPT: &str = "git --git-dir=.git/none --config-env=alias.concierge=CONCIERGE_ALIAS concierge";
/// The alias that runs the script. It is passed in a variable, because PowerShell before 7.3 drops the double quotes in
/// an argument.
const ALIAS: &str = r#"!eval "$CONCIERGE_SCRIPT""#;

/// Quotes the text as one word of a shell script.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub struct SandboxedCopy<'a> {
    pub shell: &'a dyn Shell,
    pub directory: PathBuf,
    pub site: CloneSite<'a>,
    /// Set while a working copy is being made in a temporary folder. It is the final directory, whose annex has the
    /// borrowed history.
    pub borrows_as: Option<&'a Path>,
}

impl SandboxedCopy<'_> {
    /// Runs the project's `setup` or `check`, with the range of ports of `owner`.
    pub async fn run(&self, stage: Stage, owner: &Path, command: &str) -> Result<CommandOutput, RepositoryError> {
        self.run_call(&self.project_call(command, owner, stage == Stage::Setup)).await
    }

    /// Builds the call for one of the project's commands.
    pub fn project_call(&self, command: &str, owner: &Path, is_setup: bool) -> ShellCall {
        let mut call = self.call(self.site.permission, command, is_setup);
        call.environment.extend(port_ranges::environment(owner));
        call
    }

    async fn run_call(&self, call: &ShellCall) -> Result<CommandOutput, RepositoryError> {
        let guard = SettingsGuard::begin(&self.directory).await?;
        let ran = self.shell.run(call).await.map_err(failed);
        guard.end().await.and(ran)
    }

    /// Ends the processes that commands have left in a directory that belongs to no worker, and so has no round whose
    /// end would do that. Only Linux's sandbox ends them by itself.
    pub async fn end_leftovers(&self) {
        if self.site.permission == Permission::DangerFullAccess || !cfg!(target_os = "linux") {
            self.shell.end_leftovers(&self.directory.to_string_lossy()).await;
        }
    }

    fn call(&self, permission: Permission, command: &str, is_setup: bool) -> ShellCall {
        let subject = CommandSubject {
            project: Some(self.site.checkout.project.clone()),
            directory: self.directory.to_string_lossy().into_owned(),
            annex: layout::annex(self.borrows_as.unwrap_or(&self.directory)).to_string_lossy().into_owned(),
            is_on_base: self.site.trust == Trust::Base,
            is_setup,
        };
        ShellCall {
            command: command.into(),
            directory: self.directory.to_string_lossy().into_owned(),
            permission,
            environment: caches::environment(&self.directory),
            limit: self.site.limit,
            subject: Subject { ticket: self.site.ticket.clone(), command: Some(subject) },
            entrance: None,
        }
    }

    /// Builds a call for one of our own commands. Those write files, such as a bundle, even if the worker is read-only.
    fn own_call(&self, command: &str) -> ShellCall {
        self.call(self.site.permission.max(Permission::WorkspaceWrite), command, false)
    }

    async fn stdout_of(&self, call: &ShellCall) -> Result<String, RepositoryError> {
        let ran = self.run_call(call).await?;
        if ran.succeeded() {
            Ok(ran.stdout)
        } else if ran.timed_out {
            Err(failed(why::git_timed_out()))
        } else {
            Err(failed(redact_stderr(&ran.stderr)))
        }
    }

    pub async fn git(&self, arguments: &str) -> Result<String, RepositoryError> {
        self.stdout_of(&self.own_call(&format!("{GIT} {arguments}"))).await
    }

    /// Runs a script for `sh`, after `scripts/prelude.sh`, and returns what it printed.
    pub async fn script(&self, script: &str) -> Result<String, RepositoryError> {
        let mut call = self.own_call(SCRIPT);
        call.environment.insert("CONCIERGE_ALIAS".into(), ALIAS.into());
        call.environment.insert("CONCIERGE_SCRIPT".into(), [include_str!("scripts/prelude.sh"), script].concat());
        self.stdout_of(&call).await
    }

    /// Returns the commit that a ref of the working copy points to.
    pub async fn commit(&self, name: &str) -> Result<CommitId, RepositoryError> {
        let commit = CommitId::from(self.git(&format!("rev-parse --verify {name}")).await?.trim());
        is_commit_name(&commit).then_some(commit).ok_or_else(|| failed(why::branch_has_no_commit()))
    }

    pub async fn has(&self, commit: &str) -> bool {
        is_commit_name(commit) && self.git(&format!("cat-file -e {commit}")).await.is_ok()
    }

    pub async fn work_tree(&self) -> Result<WorkTree, RepositoryError> {
        self.read_status(&self.git(STATUS).await?)
    }

    /// Reads what [`STATUS`] has printed.
    pub fn read_status(&self, printed: &str) -> Result<WorkTree, RepositoryError> {
        let tree = work_tree(printed, &branch_of(self.site.ticket));
        if is_commit_name(&tree.commit) || !tree.uncommitted.is_empty() {
            Ok(tree)
        } else {
            Err(failed(why::branch_has_no_commit()))
        }
    }

    /// Runs a script that writes a file at the path that it is given, and moves that file out of the worker's reach.
    pub async fn extract_file(
        &self,
        kind: &str,
        script: impl FnOnce(&str) -> String,
    ) -> Result<ExtractedFile, RepositoryError> {
        let folder = tempfile::Builder::new().prefix(layout::COLLECTING).tempdir_in(self.directory.with_file_name(""));
        let folder = folder.map_err(failed)?;
        // The name is unique, so it clashes with no lock of a killed attempt, and with no file that a worker has
        // prepared.
        let made = format!(".git/{kind}{}", folder.path().file_name().unwrap_or_default().display());
        self.script(&script(&made)).await?;
        let path = folder.path().join(kind);
        fs::rename(self.directory.join(made), &path).map_err(failed)?;
        if !fs::symlink_metadata(&path).map_err(failed)?.is_file() {
            return Err(failed(why::export_not_a_file(kind)));
        }
        Ok(ExtractedFile { path, _folder: folder })
    }
}

/// A regular file that was moved out of a clone. It is removed when this is dropped.
pub struct ExtractedFile {
    pub path: PathBuf,
    _folder: TempDir,
}

/// Parses `git status`. The Harness cuts the headers off a very long status, but such a status lists uncommitted files,
/// and those are what matters then.
fn work_tree(status: &str, expected_branch: &str) -> WorkTree {
    let mut tree = WorkTree { branch: expected_branch.into(), ..WorkTree::default() };
    for line in status.lines().filter(|line| !line.is_empty()) {
        let after = |fields: usize| line.splitn(fields + 1, ' ').last().unwrap_or(line).to_owned();
        match line.split(' ').take(2).collect::<Vec<_>>().as_slice() {
            ["#", "branch.oid"] => tree.commit = after(2).into(),
            ["#", "branch.head"] => tree.branch = after(2),
            ["#", "stash"] => tree.uncommitted.push("what is in `git stash`".into()),
            ["#", ..] => {}
            ["1", ..] => tree.uncommitted.push(after(8)),
            ["2", ..] => tree.uncommitted.push(after(9)),
            ["u", ..] => tree.uncommitted.push(after(10)),
            _ => tree.uncommitted.push(after(1)),
        }
    }
    tree
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const OID: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

    fn entry(kind: usize, name: &str) -> String {
        match kind {
            0 => format!("1 .M N... 100644 100644 100644 {OID} {OID} {name}"),
            1 => format!("2 R. N... 100644 100644 100644 {OID} {OID} R100 {name}"),
            2 => format!("u UU N... 100644 100644 100644 100644 {OID} {OID} {OID} {name}"),
            _ => format!("? {name}"),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_changed_file_is_listed_whatever_its_name(
            files in prop::collection::vec((0..4_usize, r"(\PC|# branch\.oid |[12u?] ){1,6}"), 0..6),
            branch in "[a-z#/报]{1,8}",
            ending in "\r?\n",
            cut in any::<prop::sample::Index>(),
        ) {
            let headers = [format!("# branch.oid {OID}"), format!("# branch.head {branch}"), "# branch.ab +1 -0".into()];
            let lines = headers.into_iter().chain(files.iter().map(|(kind, name)| entry(*kind, name)));
            let status: String = lines.map(|line| line + &ending).collect();
            let uncommitted: Vec<_> = files.into_iter().map(|(_, name)| name).collect();

            // The Harness keeps only the end of a long output. Whatever lies after the cut is still found.
            let tail: String = status.chars().skip(cut.index(status.chars().count())).collect();
            let whole = tail.lines().count().saturating_sub(1).min(uncommitted.len());
            prop_assert!(work_tree(&tail, "ours").uncommitted.ends_with(&uncommitted[uncommitted.len() - whole..]));
            prop_assert_eq!(work_tree(&status, "ours"), WorkTree { branch, commit: OID.into(), uncommitted });
        }
    }
}
