//! A second opinion on a Ticket's work, from a Session that cannot write.

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::checkout::{Claim, Project};
use crate::records::ids::{BlobId, CommitId};
use crate::why::Why;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    /// By an ask, for this Ticket or one that it builds on. Its project may want a review anyway.
    pub is_asked: bool,
    /// How many reviewers it has had. The next one's Session gets the next number.
    pub reviewers: u32,
    /// The reviewer whose round is, or was, the Ticket's latest. Unset if that is the worker's.
    pub in_round: Option<u32>,
    /// How often findings went back to the worker since the operator last had to decide.
    pub sent_back: u32,
    pub latest: Option<Opinion>,
    /// That of the latest reviewer, once it has started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

impl Review {
    pub fn is_wanted(&self, project: Option<&Project>) -> bool {
        self.is_asked || project.is_some_and(|project| project.review)
    }

    pub fn is_unused(&self) -> bool {
        *self == Self::default()
    }
}

/// A `done` that waits for a verdict, or for the operator.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Submission {
    /// Set on a project.
    pub claim: Option<Claim>,
    /// The worker's.
    pub summary: String,
    /// The end of what the check printed.
    pub check_output: String,
    /// Whether a pull request follows.
    pub publishes: bool,
    /// How many reviewers have failed to give a verdict.
    pub failures: u32,
    /// All that its reviewer is given, if that is too long for a brief. It may read nothing else by reference.
    pub dossier: Option<BlobId>,
}

codes! { "snake_case",
    pub enum ReviewVerdict { Approved, ChangesRequested, NoVerdict }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opinion {
    pub verdict: ReviewVerdict,
    /// The reviewer's, or why there is no verdict.
    pub summary: Why,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<String>,
    /// On a project, the commit that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<CommitId>,
    /// The operator has had the work delivered without an approval.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overruled: bool,
}

impl Opinion {
    /// The same opinion for tools and the command line, where its summary is plain text.
    pub fn in_english(&self) -> Self {
        Self { summary: Why::Quote(self.summary.english()), ..self.clone() }
    }
}
