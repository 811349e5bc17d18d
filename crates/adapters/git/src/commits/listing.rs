//! Reading commits in order to make them again.

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use super::committer::Author;
use crate::git::{Git, records};

const LIST: [&str; 8] = [
    "rev-list",
    "--reverse",
    "--topo-order",
    "--no-commit-header",
    "--encoding=UTF-8",
    "--date=raw",
    "--format=%H%x00%P%x00%T%x00%an%x00%ae%x00%ad%x00%B%x00",
    "--stdin",
];

pub struct Original {
    pub id: CommitId,
    pub parents: Vec<CommitId>,
    pub tree: String,
    pub author: Author,
    pub message: String,
}

/// The input for `git rev-list --stdin` that selects the commits which `head` has and `left_out` lack.
pub fn range(head: &CommitId, left_out: &[CommitId]) -> Vec<String> {
    left_out.iter().map(|commit| format!("^{commit}")).chain([head.to_string()]).collect()
}

/// Lists the commits that `head` has and `left_out` lack, each after its parents.
pub async fn list(git: Git<'_>, head: &CommitId, left_out: &[CommitId]) -> Result<Vec<Original>, RepositoryError> {
    let fields = records(&git.run_with_lines(&LIST, &range(head, left_out)).await?);
    let original = |[id, parents, tree, name, email, date, message]: &[String; 7]| Original {
        id: id.trim().into(),
        parents: parents.split_whitespace().map(Into::into).collect(),
        tree: tree.clone(),
        author: Author { name: name.clone(), email: email.clone(), date: format!("@{date}") },
        message: message.clone(),
    };
    Ok(fields.as_chunks().0.iter().map(original).collect())
}
