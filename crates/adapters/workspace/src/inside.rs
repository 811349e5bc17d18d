//! What runs inside a clone that a worker could write. All of it runs in that worker's sandbox.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError, WorkTree};
use concierge_ports::outbound::shell::{CommandOutput, Shell, ShellCall};
use concierge_ports::records::checkout::branch_of;
use concierge_ports::records::ticket::Permission;
use concierge_ports::text::clip_words;

use crate::caches;
use crate::git::{Git, failed, is_commit_name};

/// Left to search, git would take a repository around the state directory for a clone that has lost its own. A
/// hook could do no harm here, but it could make the command fail.
const GIT: &str = "git --git-dir=.git --work-tree=. -c core.hooksPath=/dev/null";
/// The flags overrule settings with which files could be hidden by accident.
const STATUS: &str = "--no-optional-locks -c core.quotePath=false status --porcelain=v2 --branch --show-stash \
    --untracked-files=normal --ignore-submodules=none";

pub struct Inside<'a> {
    pub shell: &'a dyn Shell,
    pub directory: PathBuf,
    pub site: CloneSite<'a>,
}

impl Inside<'_> {
    pub async fn run(&self, command: &str) -> Result<CommandOutput, RepositoryError> {
        self.run_with(self.site.permission, command).await
    }

    async fn run_with(&self, permission: Permission, command: &str) -> Result<CommandOutput, RepositoryError> {
        let call = ShellCall {
            command: command.into(),
            directory: self.directory.to_string_lossy().into_owned(),
            permission,
            environment: caches::environment(&self.directory),
            limit: self.site.limit,
        };
        self.shell.run(&call).await.map_err(failed)
    }

    /// Writing a bundle takes more than a read-only worker may do.
    async fn git(&self, arguments: &str) -> Result<String, RepositoryError> {
        let ran =
            self.run_with(self.site.permission.max(Permission::WorkspaceWrite), &format!("{GIT} {arguments}")).await?;
        if ran.succeeded() {
            Ok(ran.stdout)
        } else if ran.timed_out {
            Err(failed("git did not end in time"))
        } else {
            Err(failed(format!("git says: {}", clip_words(ran.stderr.trim(), 400))))
        }
    }

    /// Writes the files of a new clone. An earlier worker's `.gitattributes` decides which filters that runs.
    pub async fn fill(&self) -> Result<(), RepositoryError> {
        self.git("reset --quiet --hard --no-recurse-submodules").await.map(drop)
    }

    pub async fn has(&self, commit: &str) -> bool {
        is_commit_name(commit) && self.git(&format!("cat-file -e {commit}")).await.is_ok()
    }

    pub async fn work_tree(&self) -> Result<WorkTree, RepositoryError> {
        let tree = work_tree(&self.git(STATUS).await?, &branch_of(self.site.ticket));
        if is_commit_name(&tree.commit) || !tree.uncommitted.is_empty() {
            Ok(tree)
        } else {
            Err(failed("its branch has no commit"))
        }
    }

    /// Brings the commits of `HEAD` into the project's repository, under no ref. Git does not read the clone for that:
    /// they come as a file. `known` is a commit of the project's, which is left out if the clone has it.
    pub async fn export(&self, project: Git<'_>, known: &str) -> Result<String, RepositoryError> {
        let head = self.git("rev-parse --verify HEAD").await?.trim().to_owned();
        if !is_commit_name(&head) || !is_commit_name(known) {
            return Err(failed("its branch has no commit"));
        }
        // An earlier attempt may have left the commit without all that it leads to.
        let is_whole = async || project.run(&["rev-list", "--quiet", "--objects", &head, "--not", "--all"]).await;
        if is_whole().await.is_err() {
            let private =
                tempfile::Builder::new().prefix(crate::COLLECTING).tempdir_in(self.directory.with_file_name(""));
            let private = private.map_err(failed)?;
            // A fresh name meets no lock of an attempt that was killed, and nothing that a worker has put there.
            let made = format!(".git/bundle{}", private.path().file_name().unwrap_or_default().display());
            self.git(&format!("bundle create --quiet {made} --ignore-missing HEAD --not {known}")).await?;
            let bundle = private.path().join("bundle");
            take(&self.directory.join(made), &bundle).map_err(failed)?;
            project.run(&["bundle".as_ref(), "unbundle".as_ref(), bundle.as_os_str()]).await?;
            is_whole().await?;
        }
        Ok(head)
    }
}

/// Moves a bundle out of the worker's reach, and makes sure that it is no link or pipe.
fn take(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)?;
    if fs::symlink_metadata(to)?.is_file() { Ok(()) } else { Err(io::Error::other("the bundle is not a file")) }
}

/// A very long status has lost its headers. It is full of uncommitted files, which is what matters.
fn work_tree(status: &str, expected_branch: &str) -> WorkTree {
    let mut tree = WorkTree { branch: expected_branch.into(), ..WorkTree::default() };
    for line in status.lines().filter(|line| !line.is_empty()) {
        let after = |fields: usize| line.splitn(fields + 1, ' ').last().unwrap_or(line).to_owned();
        match line.split(' ').take(2).collect::<Vec<_>>().as_slice() {
            ["#", "branch.oid"] => tree.commit = after(2),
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
