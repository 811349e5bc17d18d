//! What anybody may read of a branch's rules.

use serde_json::{Value, json};

use super::shapes::node;
use super::state::{Issue, State};

impl State {
    pub fn listed_rules(&self, repository: usize) -> Vec<Value> {
        let rules = &self.repositories[repository].rules;
        let review = json!({
            "required_approving_review_count": u8::from(rules.needs_approval),
            "required_review_thread_resolution": rules.needs_resolved_threads,
            "dismiss_stale_reviews_on_push": false, "require_code_owner_review": false, "require_last_push_approval": false,
        });
        let checks = json!({
            "required_status_checks": [{ "context": rules.required_check }],
            "strict_required_status_checks_policy": rules.is_strict,
        });
        let queue = json!({
            "check_response_timeout_minutes": 60, "grouping_strategy": "ALLGREEN", "merge_method": "MERGE",
            "max_entries_to_build": 5, "max_entries_to_merge": 5, "min_entries_to_merge": 1, "min_entries_to_merge_wait_minutes": 5,
        });
        let all = [
            (
                rules.needs_approval || rules.needs_resolved_threads,
                json!({ "type": "pull_request", "parameters": review }),
            ),
            (rules.required_check.is_some(), json!({ "type": "required_status_checks", "parameters": checks })),
            (rules.needs_signatures, json!({ "type": "required_signatures" })),
            (rules.restricts_updates, json!({ "type": "update" })),
            (rules.has_merge_queue, json!({ "type": "merge_queue", "parameters": queue })),
        ];
        all.into_iter().filter(|(applies, _)| *applies && !rules.is_classic).map(|(_, rule)| rule).collect()
    }

    /// The commits of a pull request. Only its head is listed.
    pub fn unsigned_commits(&self, issue: &Issue) -> Option<Vec<Value>> {
        let sha = self.head_of(issue)?;
        let url = format!("{}/repositories/{}/commits/{sha}", self.api(), issue.repository);
        let verification =
            json!({ "verified": false, "reason": "unsigned", "payload": null, "signature": null, "verified_at": null });
        let commit = json!({
            "url": url, "author": null, "committer": null, "message": issue.title, "comment_count": 0,
            "tree": { "sha": sha, "url": url }, "verification": verification,
        });
        Some(vec![json!({
            "sha": sha, "node_id": node(issue.id), "url": url, "html_url": url, "comments_url": url, "commit": commit,
            "author": null, "committer": null, "parents": [],
        })])
    }
}
