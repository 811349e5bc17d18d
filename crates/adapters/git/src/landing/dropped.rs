//! Finding the commits that a result inherited from its base, and that the base has lost since, as by a reset or an
//! amendment.

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use crate::git::{Git, is_commit_name};
use crate::source_repository::SourceRepository;

pub async fn latest(
    git: Git<'_>,
    tip: &CommitId,
    result: &CommitId,
    former: &[CommitId],
) -> Result<Vec<CommitId>, RepositoryError> {
    let former = former.iter().map(CommitId::as_str).filter(|commit| is_commit_name(commit));
    // Missing commits can be ignored, since a commit that git has pruned is in no result's history.
    let list = ["rev-list", "--ignore-missing", "--stdin"];
    let gone =
        git.run_with_lines(&list, &Vec::from_iter(former.clone().map(Into::into).chain([format!("^{tip}")]))).await?;
    let gone = String::from_utf8_lossy(&gone);
    let mut forks = Vec::new();
    for commit in former.filter(|commit| gone.contains(commit)) {
        let shared = git.merge_base(&["--all"], &[result, commit]).await?.unwrap_or_default();
        forks.extend(shared.lines().filter(|fork| gone.contains(fork)).map(String::from));
    }
    if forks.is_empty() {
        return Ok(Vec::new());
    }
    // A worker may have to rebase on the new base, so a partial clone fetches that history now.
    SourceRepository::open(git).await?.fetch_history(tip, result).await?;
    let latest = git.run(&[vec!["merge-base".into(), "--independent".into()], forks].concat()).await?;
    Ok(latest.lines().map(Into::into).collect())
}
