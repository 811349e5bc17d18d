//! The rulesets of a branch, and which of their rules holds a pull request. Reading them needs no admin.

use std::collections::BTreeMap;

use concierge_ports::records::ids::CommitId;
use concierge_ports::text::clip;
use concierge_ports::why::{self, Why};
use serde::Deserialize;

use crate::api::{Api, Failure};
use crate::ci::{self, if_allowed};
use crate::place::Place;
use crate::wire::{Review, login_of};

const NAMES_CHARS: usize = 300;
const SHORT_ID_CHARS: usize = 12;
/// The rules that keep no pull request from being mergeable.
const HARMLESS: [&str; 6] =
    ["creation", "deletion", "non_fast_forward", "required_linear_history", "merge_queue", "copilot_code_review"];

#[derive(Deserialize)]
struct Rule {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    required_approving_review_count: usize,
    required_review_thread_resolution: bool,
    require_code_owner_review: bool,
    require_last_push_approval: bool,
    required_status_checks: Vec<RequiredCheck>,
}

#[derive(Deserialize)]
struct RequiredCheck {
    context: String,
}

#[derive(Deserialize)]
struct Commit {
    sha: String,
    commit: CommitDetail,
}

#[derive(Deserialize)]
struct CommitDetail {
    verification: Option<Verification>,
}

#[derive(Deserialize)]
struct Verification {
    verified: bool,
}

pub struct Rules(Vec<Rule>);

impl Rules {
    /// A server or a plan that has no rulesets gives none.
    pub async fn of(api: &Api, repository: &str, branch: &str) -> Result<Self, Failure> {
        let branch = branch.replace('%', "%25").replace('#', "%23").replace('/', "%2F");
        let listed = if_allowed(api.list(&format!("repos/{repository}/rules/branches/{branch}"), &[]).await)?;
        Ok(Self(listed.map(|list| list.items).unwrap_or_default()))
    }

    pub fn has_merge_queue(&self) -> bool {
        self.0.iter().any(|rule| rule.kind == "merge_queue")
    }

    /// Names the first rule that the pull request is seen to break.
    pub async fn broken(&self, api: &Api, place: &Place, head: &CommitId) -> Result<Option<Why>, Failure> {
        for Rule { kind, parameters } in &self.0 {
            let broken = match kind.as_str() {
                "required_signatures" => unsigned_commit(api, place).await?,
                "required_status_checks" => {
                    missing_checks(api, place, head, &parameters.required_status_checks).await?
                }
                "pull_request" => missing_approval(api, place, parameters.required_approving_review_count).await?,
                _ => None,
            };
            if broken.is_some() {
                return Ok(broken);
            }
        }
        Ok(None)
    }

    /// Names the rules of which the REST API does not show whether a pull request meets them.
    pub fn suspected(&self) -> Why {
        let mut suspects: Vec<_> = self.0.iter().flat_map(Rule::unseen_demands).collect();
        suspects.dedup();
        let is_only_one = suspects.len() == 1;
        match suspects.into_iter().reduce(why::two_sentences) {
            None => why::rules_unreadable(),
            Some(only) if is_only_one => only,
            Some(all) => why::rules_in_doubt(all),
        }
    }
}

impl Rule {
    fn unseen_demands(&self) -> Vec<Why> {
        let parameters = &self.parameters;
        match self.kind.as_str() {
            "required_signatures" | "required_status_checks" => Vec::new(),
            "update" => vec![why::rule_restricts_updates()],
            "pull_request" => {
                let demands = [
                    (parameters.required_review_thread_resolution, why::rule_needs_resolved_threads()),
                    (parameters.require_code_owner_review, why::rule_needs_code_owner()),
                    (parameters.require_last_push_approval, why::rule_needs_last_push_approved()),
                ];
                demands.into_iter().filter_map(|(applies, demand)| applies.then_some(demand)).collect()
            }
            kind if HARMLESS.contains(&kind) => Vec::new(),
            kind => vec![why::rule_named(clip(kind, NAMES_CHARS))],
        }
    }
}

async fn unsigned_commit(api: &Api, place: &Place) -> Result<Option<Why>, Failure> {
    let commits: Vec<Commit> = api.list(&place.as_pull("/commits"), &[]).await?.items;
    let unsigned = commits.iter().find(|each| each.commit.verification.as_ref().is_some_and(|it| !it.verified));
    Ok(unsigned.map(|each| why::rule_needs_signatures(each.sha.get(..SHORT_ID_CHARS).unwrap_or(&each.sha))))
}

async fn missing_checks(
    api: &Api,
    place: &Place,
    head: &CommitId,
    required: &[RequiredCheck],
) -> Result<Option<Why>, Failure> {
    let checks = ci::read(api, place.repository(), head).await?;
    let (passed, unpassed) = (checks.passed(), [checks.unpassed(), checks.running()].concat());
    // A fine-grained token does not see a job that has passed.
    let is_missing = |name: &&str| unpassed.contains(name) || !api.is_fine_grained() && !passed.contains(name);
    let missing: Vec<_> = required.iter().map(|check| check.context.as_str()).filter(is_missing).collect();
    Ok((!missing.is_empty()).then(|| why::rule_needs_checks(clip(&missing.join(", "), NAMES_CHARS))))
}

async fn missing_approval(api: &Api, place: &Place, needed: usize) -> Result<Option<Why>, Failure> {
    let reviews: Vec<Review> = api.list(&place.as_pull("/reviews"), &[]).await?.items;
    // Each reviewer's last verdict counts, and a comment is no verdict.
    let verdicts = reviews.iter().filter(|review| !matches!(review.state.as_str(), "COMMENTED" | "PENDING"));
    let last: BTreeMap<&str, &str> =
        verdicts.filter_map(|review| Some((login_of(review.user.as_ref())?, review.state.as_str()))).collect();
    let given = last.values().filter(|verdict| **verdict == "APPROVED").count();
    if given < needed {
        return Ok(Some(why::rule_needs_approvals(given, needed)));
    }
    let objector = last.iter().find(|(_, verdict)| **verdict == "CHANGES_REQUESTED");
    Ok(objector.map(|(login, _)| why::rule_changes_requested(clip(login, NAMES_CHARS))))
}
