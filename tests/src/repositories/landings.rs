//! A base in memory. The commit that puts a result on it is called `<result>@<how many have landed>`.

use async_trait::async_trait;
use concierge_ports::outbound::landings::{Advance, Combined, Landings, Sides};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::CommitId;
use concierge_ports::why::Why;

use super::FakeRepositories;

#[derive(Default)]
pub struct FakeBase {
    /// The commits to which the queue has moved it.
    pub line: Vec<String>,
    /// The results that the operator has merged.
    pub by_hand: Vec<String>,
    /// The results that conflict with it.
    pub conflicting: Vec<String>,
    /// The commits that it had, and has no more. Each result has them, except one whose name ends in `-rebased`.
    pub dropped: Vec<String>,
    /// While set, it cannot be moved.
    pub refusal: Option<String>,
    /// While set, a move gets through and never returns.
    pub hangs_after_move: bool,
    /// While set, the check of a commit that the queue has made does not end.
    pub is_check_slow: bool,
    /// What each call to `combine` was given.
    pub combined: Vec<Sides>,
}

pub fn is_candidate(commit: &str) -> bool {
    commit.contains('@')
}

impl FakeRepositories {
    pub fn base_commit(&self) -> CommitId {
        self.moved_base.lock().unwrap().clone().unwrap_or("base".into()).into()
    }
}

#[async_trait]
impl Landings for FakeRepositories {
    async fn tip(&self, _: CloneSite<'_>, _: &str) -> Result<CommitId, RepositoryError> {
        Ok(self.base_commit())
    }

    async fn result(&self, _: CloneSite<'_>, commit: &CommitId) -> Result<CommitId, RepositoryError> {
        Ok(commit.clone())
    }

    /// A result has every earlier one that it is asked about.
    async fn contains(&self, _: CloneSite<'_>, _: &CommitId, commit: &CommitId) -> Result<bool, RepositoryError> {
        Ok(!is_candidate(commit) || self.base.lock().unwrap().line.iter().any(|landed| commit == landed.as_str()))
    }

    async fn dropped(
        &self,
        _: CloneSite<'_>,
        _: &CommitId,
        result: &CommitId,
        former: &[CommitId],
    ) -> Result<Vec<CommitId>, RepositoryError> {
        let dropped = self.base.lock().unwrap().dropped.clone();
        Ok(dropped
            .into_iter()
            .map(CommitId)
            .filter(|commit| former.contains(commit) && !result.ends_with("-rebased"))
            .collect())
    }

    async fn is_merged(&self, _: CloneSite<'_>, sides: &Sides) -> Result<bool, RepositoryError> {
        Ok(self.base.lock().unwrap().by_hand.contains(&sides.result.0))
    }

    async fn combine(&self, _: CloneSite<'_>, sides: &Sides, _: &str, _: &str) -> Result<Combined, RepositoryError> {
        let mut base = self.base.lock().unwrap();
        base.combined.push(sides.clone());
        Ok(if base.conflicting.contains(&sides.result.0) {
            Combined::Conflict(vec!["page".into()])
        } else {
            Combined::Commit(format!("{}@{}", sides.result, base.line.len()).into())
        })
    }

    async fn new_base_commits(&self, _: CloneSite<'_>, _: &Sides) -> Result<Vec<String>, RepositoryError> {
        Ok(self.base.lock().unwrap().line.clone())
    }

    async fn new_versions(
        &self,
        _: CloneSite<'_>,
        sides: &Sides,
        commit: &CommitId,
    ) -> Result<Vec<FileVersion>, RepositoryError> {
        let versions = self.versions.lock().unwrap();
        Ok(versions.get(commit.as_str()).or(versions.get(sides.result.as_str())).cloned().unwrap_or_default())
    }

    async fn advance(&self, _: CloneSite<'_>, sides: &Sides, to: &CommitId) -> Result<Advance, RepositoryError> {
        let hangs = {
            let mut base = self.base.lock().unwrap();
            if self.base_commit() != sides.tip {
                return Ok(Advance::Stale);
            }
            if let Some(why) = &base.refusal {
                return Ok(Advance::Refused(Why::quote(why)));
            }
            base.line.push(to.to_string());
            *self.moved_base.lock().unwrap() = Some(to.to_string());
            base.hangs_after_move
        };
        self.hang_if(hangs).await;
        Ok(Advance::Done)
    }
}
