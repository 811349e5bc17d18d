//! The asynchronous merge, with the merge queue and the stacks that need it.

use serde_json::{Value, json};

use super::GitHubMock;
use super::serve::Answer;
use super::shapes::{iso, node};
use super::state::{Issue, Kind, State};

const ADDED: &str = "added_to_merge_queue";
const REMOVED: &str = "removed_from_merge_queue";

impl GitHubMock {
    /// Makes a stack of these pull requests, from the bottom up.
    pub fn stack(&self, keys: &[&str]) {
        let state = &mut self.shared().state;
        let stack: Vec<_> = keys.iter().map(|key| state.index(key)).collect();
        for index in &stack {
            state.sync_head(*index);
            state.issues[*index].pull.as_mut().expect("a pull request").stack.clone_from(&stack);
        }
    }

    /// Takes a pull request out of the merge queue, as a failed check or a person does.
    pub fn dequeue(&self, key: &str) {
        let state = &mut self.shared().state;
        let index = state.index(key);
        state.note_in_timeline(index, REMOVED);
    }
}

impl Kind {
    pub fn is_of_merge_queue(&self) -> bool {
        matches!(self, Self::Event { name: ADDED | REMOVED, .. })
    }
}

impl State {
    fn note_in_timeline(&mut self, index: usize, name: &'static str) {
        self.post(index, Kind::Event { name, target: GitHubMock::ACCOUNT.into() }, GitHubMock::ACCOUNT, "");
    }

    /// The work is done at once, but only the request for its result shows that.
    pub fn merge_later(&mut self, index: usize, input: &Value) -> Option<Answer> {
        let details = json!({
            "message": "Merge request enqueued.", "uuid": "630b9d5e-3f2a-4f7e-8b0c-2d5f9a8c1e42",
            "merge_method": input["merge_method"].as_str().unwrap_or("default"),
            "merge_action": input["merge_action"].as_str().unwrap_or("default"),
            "expected_head_sha": self.head_of(&self.issues[index])?,
        });
        let result = self.merge_in_background(index, input)?;
        self.issues[index].pull.as_mut()?.merge_result = result;
        Some(Answer::new(202, json!({ "status": "pending", "details": details })))
    }

    fn merge_in_background(&mut self, index: usize, input: &Value) -> Option<Value> {
        let result = |status: &str, message: &str| json!({ "status": status, "details": { "message": message } });
        let issue = &self.issues[index];
        let (pull, has_queue) = (issue.pull.as_ref()?, self.repositories[issue.repository].rules.has_merge_queue);
        if let Some((_, message)) = self.obstacle(issue, pull) {
            return Some(result("failed", &message));
        }
        if has_queue {
            self.note_in_timeline(index, ADDED);
            return Some(result("enqueued", "Pull request is in the merge queue."));
        }
        if input["merge_action"] == "merge_queue" {
            return Some(result("failed", "The base branch has no merge queue."));
        }
        let below: Vec<_> = pull.stack.iter().copied().take_while(|each| *each != index).collect();
        for each in below {
            self.merge(each, &json!({}))?;
        }
        let answer = self.merge(index, input)?;
        Some(match answer.status {
            200 => {
                json!({ "status": "merged", "details": { "message": "Pull request was merged.", "sha": answer.body["sha"] } })
            }
            _ => result("failed", answer.body["message"].as_str()?),
        })
    }

    /// The `stack` of a pull request that is in one.
    pub fn stack_membership(&self, issue: &Issue) -> Option<Value> {
        let stack = &issue.pull.as_ref()?.stack;
        let position = stack.iter().position(|each| self.issues[*each].id == issue.id)? + 1;
        let base = &self.issues[*stack.first()?].pull.as_ref()?.base;
        let base = json!({ "ref": base, "sha": self.commit_of(issue, base)? });
        Some(json!({ "id": 1, "number": 1, "size": stack.len(), "position": position, "base": base }))
    }

    pub fn stacks_of(&self, index: usize) -> Option<Answer> {
        let issue = &self.issues[index];
        let Some(membership) = self.stack_membership(issue) else { return Some(Answer::new(200, json!([]))) };
        let member = |index: &usize| {
            let pull = self.pull(&self.issues[*index], false)?;
            Some(json!({
                "number": pull["number"], "state": pull["state"], "draft": pull["draft"], "merged_at": pull["merged_at"],
                "head": { "ref": pull["head"]["ref"], "sha": pull["head"]["sha"] },
            }))
        };
        let members: Vec<_> = issue.pull.as_ref()?.stack.iter().filter_map(member).collect();
        let url = format!("{}/repositories/{}/stacks/1", self.api(), issue.repository);
        let stack = json!({
            "id": 1, "number": 1, "node_id": node(1), "url": url, "base": { "ref": membership["base"]["ref"] }, "open": true,
            "created_at": iso(issue.created_at), "pull_requests": members,
        });
        Some(Answer::new(200, json!([stack])))
    }
}
