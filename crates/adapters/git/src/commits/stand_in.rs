//! Commits that only stand in for a set of files in a check or a merge. They are unsigned, and get no ref.

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use super::committer::commit_in;
use crate::git::{Git, require_success};
use crate::working_copy::settings::DEFAULTS;

/// The commit has a fixed author and its parent's date, so the same arguments make the same commit.
pub async fn commit(git: Git<'_>, tree: &str, parent: &str, message: &str) -> Result<CommitId, RepositoryError> {
    let date = git.run(&["rev-list", "--max-count=1", "--no-commit-header", "--format=@%ct +0000", parent]).await?;
    let [(_, name), (_, email)] = DEFAULTS;
    let mut command = git.command(&["commit-tree", "--no-gpg-sign", "-p", parent, tree]).await?;
    for role in ["AUTHOR", "COMMITTER"] {
        for (field, value) in [("NAME", name), ("EMAIL", email), ("DATE", date.as_str())] {
            command.env(format!("GIT_{role}_{field}"), value);
        }
    }
    Ok(commit_in(&require_success(git.execute(&mut command, message.as_bytes()).await?)?))
}
