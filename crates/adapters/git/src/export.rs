//! The way of a clone's commits into the project's repository.

use concierge_ports::outbound::repositories::RepositoryError;

use crate::git::{Git, failed, is_commit_name};
use crate::lfs;
use crate::sandboxed::{Handed, Inside};

const RECENT_COMMITS: [&str; 7] = [
    "for-each-ref",
    "--count=50",
    "--sort=-committerdate",
    "--format=%(objectname)",
    "refs/heads/",
    "refs/remotes/",
    "refs/concierge/",
];

impl Inside<'_> {
    /// Brings the commits of `HEAD` into the project's repository, under no ref. Git does not read the clone for that:
    /// they come as a file. `known` is a commit of the project's, which is left out if the clone has it.
    pub async fn export(&self, project: Git<'_>, known: &str) -> Result<String, RepositoryError> {
        let head = self.git("rev-parse --verify HEAD").await?.trim().to_owned();
        if !is_commit_name(&head) || !is_commit_name(known) {
            return Err(failed("its branch has no commit"));
        }
        if require_whole(project, &head).await.is_err() {
            let bundle = self.bundle(project, known).await?;
            project.run(&["bundle".as_ref(), "unbundle".as_ref(), bundle.path.as_os_str()]).await?;
            require_whole(project, &head).await?;
        }
        lfs::collect(self, project, &head, known).await?;
        Ok(head)
    }

    /// The commits of `HEAD` that the project's repository may lack.
    pub async fn bundle(&self, project: Git<'_>, known: &str) -> Result<Handed, RepositoryError> {
        // The operator may have deleted the base since, and run `git gc`.
        let base = if require_whole(project, known).await.is_ok() { known } else { "" };
        let recent = project.run(&RECENT_COMMITS).await?.replace('\n', " ");
        let script = |to: &str| format!("git bundle create --quiet {to} --ignore-missing HEAD --not {base} {recent}");
        self.hand_over("bundle", script).await
    }
}

/// An earlier attempt may have left a commit without all that it leads to.
pub async fn require_whole(project: Git<'_>, commit: &str) -> Result<(), RepositoryError> {
    // With this flag a partial clone asks no remote for the commit, but git may then pass over its absence.
    let list = ["rev-list", "--missing=allow-promisor", commit];
    let found = project.run(&[&list[..], &["--no-walk"]].concat()).await?;
    project.run(&[&list[..], &["--quiet", "--objects", "--not", "--all"]].concat()).await?;
    if found == commit { Ok(()) } else { Err(failed("its last commit did not arrive")) }
}
