//! Work on repositories: a project, a Ticket's clone of it, and the way from `done` to a branch.

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ci::CiChanges;
use crate::records::goal::GoalBranch;
use crate::records::grant::Grant;
use crate::records::ids::{CommitId, ThreadKey, TicketId};
use crate::records::landing::{LandAs, LandPolicy};
use crate::records::proof::{Proof, ProvePolicy};
use crate::why::Why;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Project {
    /// The operator's repository.
    pub path: String,
    pub base: Option<String>,
    pub setup: Option<String>,
    pub check: Option<String>,
    /// `owner/name`.
    pub github: Option<String>,
    pub pull_requests: bool,
    /// Globs of ignored files that each working copy gets from the operator's.
    pub copy: Vec<String>,
    /// Globs of files that stay in a check tree from one check to the next.
    pub keep: Vec<String>,
    /// How many of its checks may run at once on one host.
    pub parallel_checks: Option<u32>,
    pub max_file_bytes: Option<u64>,
    /// Globs of files that may leave a clone whatever they hold.
    pub allow: Vec<String>,
    /// Globs of files that judge the work, besides what `setup` and `check` run. One that begins with `!` exempts files.
    pub protect: Vec<String>,
    /// Whether each result gets a second opinion.
    pub review: bool,
    /// Globs of the files that are tests, in place of the defaults. One that begins with `!` exempts files.
    pub tests: Vec<String>,
    pub prove: ProvePolicy,
    /// The command that serves the project on `$PORT`.
    pub preview: Option<String>,
    pub land: LandPolicy,
    pub land_as: LandAs,
    /// For its workers, as the operator wrote it.
    pub model: Option<String>,
    /// Whether checked branches, and the base when one lands, go to `origin` with no forge.
    pub push: bool,
    /// Whether its pull requests open as drafts.
    pub draft: bool,
    /// In place of `concierge/`, for the branches that are pushed.
    pub branch_prefix: Option<String>,
    pub grants: Vec<Grant>,
}

impl Project {
    pub fn pushes(&self) -> bool {
        self.pull_requests || self.push
    }

    /// Whether a worker's own commits are pushed or land as they are. A squash or a rebase makes new ones.
    pub fn keeps_workers_commits(&self) -> bool {
        self.pushes() || self.land_as == LandAs::Merge
    }

    /// The name under which the Ticket's own branch is pushed.
    pub fn branch_of(&self, ticket: &TicketId) -> String {
        let prefix = self.branch_prefix.as_ref().filter(|_| self.pushes());
        prefix.map_or_else(|| branch_of(ticket), |prefix| format!("{prefix}{ticket}"))
    }

    /// The project as a goal's steps see it. Their branch is local, and only the whole is proved and reviewed.
    pub fn for_steps(&self) -> Self {
        Self {
            pull_requests: false,
            push: false,
            review: false,
            prove: ProvePolicy::Never,
            land_as: LandAs::Squash,
            ..self.clone()
        }
    }

    pub fn checks_at_once(&self) -> usize {
        self.parallel_checks.unwrap_or(1).max(1) as usize
    }

    /// In bytes. GitHub takes no larger file.
    pub fn largest_file(&self) -> u64 {
        self.max_file_bytes.unwrap_or(100_000_000)
    }
}

codes! { "snake_case",
    /// A slow step that code takes for a Ticket, in their order.
    pub enum Stage { Clone, Setup, Revert, Check, Prove, Review, Push, PullRequest }
}

/// A Ticket's work on its project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkout {
    pub project: String,
    /// Where the result goes: the Ticket's own branch, or that of the pull request which it carries on. Its clone is
    /// always on its own.
    pub branch: String,
    /// The Ticket from whose commits it starts.
    pub from: Option<Lineage>,
    /// Further Tickets that it comes after, whose branches its clone has too.
    pub beside: Vec<Lineage>,
    /// The other results that it comes after, which have to land first. One on another project or base has no commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub builds_on: Vec<Lineage>,
    /// The branch, tag or commit that its ask chose instead of the project's base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked_base: Option<String>,
    /// Set once the clone is there.
    pub base: Option<Base>,
    /// Other commits that were on its base, and that its branch may have. Its own change begins after them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_bases: Vec<CommitId>,
    /// The commits that its worker was asked to leave behind by a rebase, because the base has dropped some.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub leaves_behind: Vec<CommitId>,
    pub is_set_up: bool,
    /// Some of the files that `setup` changed or made, which git takes for unchanged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed_by_setup: Vec<String>,
    /// How often a `done` was sent back.
    pub rejections: u32,
    /// The latest commit that passed, and is in the project's repository.
    pub result: Option<Collected>,
    /// Whether the Ticket ended with that commit, rather than by a merge in the middle of more work.
    pub is_all_collected: bool,
    pub pull_request: Option<PullRequest>,
    pub checks: Checks,
    /// What there is to say about `result`.
    pub remarks: Remarks,
    /// The commit under [`unchecked_of`] in the project's repository.
    pub unchecked: Option<CommitId>,
    /// Whether `result` was to have a second opinion.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_approval: bool,
    /// The commit that a reviewer has approved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved: Option<CommitId>,
    /// It then starts at that one's head, which is also its `base`, and has nothing to land.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub theirs: Option<TheirPullRequest>,
    /// Whether its task is to merge the base into its pull request.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub merges_base: bool,
    /// Set if it was pushed, and has no pull request of ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pushed: Option<Pushed>,
    #[serde(skip_serializing_if = "CiChanges::is_empty")]
    pub ci: CiChanges,
    /// Test files in which the operator has accepted a change to what the old tests expect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted_tests: Vec<String>,
    /// A commit under no ref that has the clone's files as they were at its worker's latest question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub so_far: Option<CommitId>,
    /// Set if its base is the branch of its goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal_branch: Option<GoalBranch>,
    /// The branch that is to become its own work. It is unset again once the clone is set up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gathers: Option<GoalBranch>,
    /// That branch, from then on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gathered: Option<GoalBranch>,
    /// Whether its commits are the steps of a goal. They land as they are, by a rebase or else a merge, and are not
    /// squashed unless the base has dropped some of their history.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_commits: bool,
}

/// Somebody else's pull request, on which a request was made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TheirPullRequest {
    /// The core fills this in.
    pub thread: ThreadKey,
    /// The ref under which the repository that it goes to has its head.
    pub head_ref: String,
    pub branch: String,
    pub base: String,
    /// The `owner/name` that has the branch, if that is another.
    pub fork: Option<String>,
    /// As far as the forge says.
    pub may_push: bool,
    pub author: Option<String>,
    /// Where anyone who can read the pull request can fetch a branch of ours.
    pub clone_url: String,
    /// Whether only an opinion is wanted, so that nothing is pushed.
    pub is_review: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pushed {
    /// Whether it went to the branch of [`Checkout::theirs`], and not to its own.
    pub is_on_theirs: bool,
    /// The first that the remote printed, such as the one that opens a merge request.
    pub link: Option<String>,
}

impl Checkout {
    pub fn move_base(&mut self, base: Option<Base>) {
        if let Some(former) = std::mem::replace(&mut self.base, base) {
            self.add_former_base(former.commit);
        }
    }

    pub fn add_former_base(&mut self, commit: CommitId) {
        if !self.former_bases.contains(&commit) {
            self.former_bases.push(commit);
        }
    }

    /// Every commit at which its base is known to have been.
    pub fn bases(&self) -> impl Iterator<Item = &CommitId> {
        self.former_bases.iter().chain(self.base.as_ref().map(|base| &base.commit))
    }

    /// Whether its result has commits that neither a check nor a reviewer has passed.
    pub fn is_unchecked(&self) -> bool {
        let is_unchecked = |result: &Collected| !result.checked && self.approved.as_ref() != Some(&result.commit);
        !self.remarks.is_no_change && self.result.as_ref().is_some_and(is_unchecked)
    }

    /// Whether a review was wanted and did not approve the final commit. Only the operator may land such a result.
    pub fn is_held_by_review(&self) -> bool {
        let is_approved = self.result.as_ref().is_some_and(|result| self.approved.as_ref() == Some(&result.commit));
        self.needs_approval && !is_approved
    }
}

/// What a Ticket's checks have led to so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checks {
    /// The commit that failed last.
    pub failed: Option<CommitId>,
    /// The commit that a hook or a rule of the remote declined last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declined: Option<CommitId>,
    /// Whether the worker has been told that the base fails too.
    pub has_heard_of_red_base: bool,
    /// Whether the work has been sent back for the lack of a test that proves it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_asked_for_proof: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RedBase {
    /// A digest of the config with which it failed.
    pub commands: String,
    /// The worker's last commit, into which a newer base is merged.
    pub own_commit: CommitId,
    pub why: Why,
    /// Whether the operator has asked for the base to be checked again, whatever it did before.
    #[serde(rename = "is_doubted")]
    pub force_recheck: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remarks {
    /// The Ticket made no commit, so it had no check and has no branch.
    pub is_no_change: bool,
    /// The first of the protected files that it touches.
    pub protected: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    pub ticket: TicketId,
    /// Set only if this commit must be on the host. It is unset if the commits never left their clone, and after the
    /// loss of a host. A new clone then takes whichever of that Ticket's commits it finds.
    pub commit: Option<CommitId>,
}

/// What the work is compared with, and where a pull request goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base {
    pub name: String,
    pub commit: CommitId,
}

/// A `done` that does not count yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub commit: CommitId,
    pub summary: String,
    /// The round in which it was reported.
    pub round: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Collected {
    pub commit: CommitId,
    /// Its own change, without the results that it builds on. Empty if it changes nothing.
    pub diffstat: String,
    /// Whether the project has a check, which then has passed.
    pub checked: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PullRequest {
    pub thread: ThreadKey,
    pub url: String,
    /// Whether it answers an issue that its merge will not close.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub leaves_issue_open: bool,
}

pub fn branch_of(ticket: &TicketId) -> String {
    format!("concierge/{ticket}")
}

/// Where commits that have passed no check can be reviewed. It is a ref below `refs/`, and no branch.
pub fn unchecked_of(ticket: &TicketId) -> String {
    format!("concierge/unchecked/{ticket}")
}

/// A folder in each clone that git ignores, for files that are meant for the operator.
pub const FOR_OPERATOR: &str = ".for-operator";
