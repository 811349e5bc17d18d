//! Transferring a clone's commits into the project's repository.

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;
use concierge_ports::why;

use crate::git::{Git, failed, is_commit_name};
use crate::lfs;
use crate::sandboxed::{ExtractedFile, SandboxedCopy};

const RECENT_COMMITS: [&str; 7] = [
    "for-each-ref",
    "--count=50",
    "--sort=-committerdate",
    "--format=%(objectname)",
    "refs/heads/",
    "refs/remotes/",
    "refs/concierge/",
];

impl SandboxedCopy<'_> {
    /// Brings the commits of `HEAD` into the project's repository, under no ref, and returns `HEAD`. They travel as a
    /// bundle, so git outside the sandbox never reads the clone. `known` is a commit that the project has, which the
    /// bundle leaves out.
    pub async fn export(&self, project: Git<'_>, known: &str) -> Result<CommitId, RepositoryError> {
        let head = self.commit("HEAD").await?;
        if !is_commit_name(known) {
            return Err(failed(why::branch_has_no_commit()));
        }
        if require_complete(project, &head).await.is_err() {
            let bundle = self.bundle(project, "HEAD", known).await?;
            project.run(&["bundle".as_ref(), "unbundle".as_ref(), bundle.path.as_os_str()]).await?;
            require_complete(project, &head).await?;
        }
        lfs::collect(self, project, &head, known).await?;
        Ok(head)
    }

    /// Writes a bundle of the commits of the ref `name` that the project's repository may lack.
    pub async fn bundle(&self, project: Git<'_>, name: &str, known: &str) -> Result<ExtractedFile, RepositoryError> {
        // The base may be gone from the project, if the operator has deleted it and run `git gc`.
        let base = if require_complete(project, known).await.is_ok() { known } else { "" };
        let recent = project.run(&RECENT_COMMITS).await?.replace('\n', " ");
        let script = |to: &str| format!("git bundle create --quiet {to} --ignore-missing {name} --not {base} {recent}");
        self.extract_file("bundle", script).await
    }
}

/// Fails unless the project has the commit and every object that it needs. An interrupted attempt may have left only
/// some of them.
pub async fn require_complete(project: Git<'_>, commit: &str) -> Result<(), RepositoryError> {
    // `allow-promisor` keeps a partial clone from fetching the commit. Git may then not report a missing commit, so the
    // output is compared too.
    let list = ["rev-list", "--missing=allow-promisor", commit];
    let (itself, needed) =
        ([&list[..], &["--no-walk"]].concat(), [&list[..], &["--quiet", "--objects", "--not", "--all"]].concat());
    let (found, _) = tokio::try_join!(project.run(&itself), project.run(&needed))?;
    if found == commit { Ok(()) } else { Err(failed(why::commit_not_received())) }
}
