//! The JSON of GitHub's OpenAPI description. Some of its fields are left out, and none is added.

use serde_json::{Value, json};

use super::state::{CheckRun, Issue, Kind, Notification, Post, State, Subject};

/// Every branch is at this commit, unless a real repository backs the mock.
const COMMIT: &str = "4b1d0c9a7e5f3d2c1b0a99887766554433221100";

impl State {
    pub fn user(&self, login: &str) -> Value {
        let id = login.bytes().fold(7_u32, |id, byte| id.wrapping_mul(31).wrapping_add(byte.into()));
        let kind = if login.ends_with("[bot]") { "Bot" } else { "User" };
        let html_url = format!("{}/{login}", self.site);
        let user = json!({ "login": login, "id": id, "html_url": html_url, "type": kind, "site_admin": false });
        if login.is_empty() { Value::Null } else { user }
    }

    pub fn html_url(&self, issue: &Issue) -> String {
        let side = if issue.pull.is_some() { "pull" } else { "issues" };
        format!("{}/{}/{side}/{}", self.site, self.repositories[issue.repository].name, issue.number)
    }

    fn url(&self, repository: usize, rest: &str) -> String {
        format!("{}/repos/{}{rest}", self.api(), self.repositories[repository].name)
    }

    fn issue_url(&self, issue: &Issue, side: &str) -> String {
        self.url(issue.repository, &format!("/{side}/{}", issue.number))
    }

    fn repository_shape(&self, id: usize) -> Value {
        let full_name = &self.repositories[id].name;
        let (owner, name) = full_name.split_once('/').unwrap_or_default();
        json!({
            "id": id, "name": name, "full_name": full_name, "owner": self.user(owner), "private": false, "fork": false,
            "html_url": format!("{}/{full_name}", self.site), "url": self.url(id, ""),
        })
    }

    pub fn notification(&self, notification: &Notification) -> Value {
        let (title, url, kind) = match &notification.subject {
            Subject::Other { kind, title } => (title, None, kind.as_str()),
            Subject::Issue(index) => {
                let issue = &self.issues[*index];
                let (side, kind) = if issue.pull.is_some() { ("pulls", "PullRequest") } else { ("issues", "Issue") };
                (&issue.title, Some(self.issue_url(issue, side)), kind)
            }
        };
        let thread_url = format!("{}/notifications/threads/{}", self.api(), notification.id);
        json!({
            "id": notification.id.to_string(), "unread": true, "reason": notification.reason,
            "updated_at": iso(notification.updated_at), "last_read_at": null,
            "subject": { "title": title, "url": url, "latest_comment_url": url, "type": kind },
            "repository": self.repository_shape(notification.repository),
            "url": thread_url, "subscription_url": format!("{thread_url}/subscription"),
        })
    }

    fn issue_or_pull(&self, issue: &Issue, side: &str) -> Value {
        json!({
            "id": issue.id, "url": self.issue_url(issue, side), "html_url": self.html_url(issue),
            "number": issue.number, "state": if issue.closed_at.is_some() { "closed" } else { "open" }, "locked": false,
            "title": issue.title, "body": Some(&issue.body).filter(|body| !body.is_empty()),
            "user": self.user(&issue.author), "labels": [], "milestone": null, "author_association": "NONE",
            "created_at": iso(issue.created_at), "updated_at": iso(issue.updated_at),
            "closed_at": issue.closed_at.map(iso),
        })
    }

    pub fn issue(&self, issue: &Issue) -> Value {
        let mut shape = self.issue_or_pull(issue, "issues");
        shape["repository_url"] = self.url(issue.repository, "").into();
        shape["comments"] = issue.posts.iter().filter(|post| post.kind == Kind::Comment).count().into();
        if let Some(pull) = self.pull(issue, false) {
            let page = self.html_url(issue);
            shape["pull_request"] = json!({
                "url": pull["url"], "html_url": page, "merged_at": pull["merged_at"],
                "diff_url": format!("{page}.diff"), "patch_url": format!("{page}.patch"),
            });
        }
        shape
    }

    /// A list's entries are not `whole`: they lack `merged`.
    pub fn pull(&self, issue: &Issue, whole: bool) -> Option<Value> {
        let (pull, repo) = (issue.pull.as_ref()?, self.repository_shape(issue.repository));
        let branch = |name: &str| {
            let label = format!("{}:{name}", repo["owner"]["login"].as_str().unwrap_or_default());
            let sha = self.commit_of(issue, name).unwrap_or(COMMIT.into());
            json!({ "label": label, "ref": name, "sha": sha, "user": repo["owner"], "repo": repo })
        };
        let mut shape = self.issue_or_pull(issue, "pulls");
        shape["merged_at"] = issue.closed_at.filter(|_| pull.is_merged).map(iso).into();
        shape["merge_commit_sha"] = pull.merge_commit.as_deref().unwrap_or(COMMIT).into();
        shape["draft"] = false.into();
        (shape["head"], shape["base"]) = (branch(&pull.branch), branch(&pull.base));
        if whole {
            shape["merged"] = pull.is_merged.into();
            let state = self.obstacle(issue, pull).map_or("clean", |(state, _)| state);
            let mergeable = issue.closed_at.is_none().then_some(state != "dirty");
            shape["mergeable_state"] = mergeable.map_or("unknown", |_| state).into();
            (shape["mergeable"], shape["rebaseable"]) = (mergeable.into(), mergeable.into());
        }
        Some(shape)
    }

    pub fn post_shape(&self, issue: &Issue, post: &Post) -> Value {
        let (id, user, page) = (post.id, self.user(&post.author), self.html_url(issue));
        let (created_at, updated_at) = (iso(post.created_at), iso(post.updated_at));
        let url = |rest: &str| self.url(issue.repository, &format!("/{rest}/{id}"));
        match &post.kind {
            Kind::Comment => json!({
                "id": id, "url": url("issues/comments"), "html_url": format!("{page}#issuecomment-{id}"),
                "body": post.body, "user": user, "created_at": created_at, "updated_at": updated_at,
                "issue_url": self.issue_url(issue, "issues"), "author_association": "NONE",
            }),
            Kind::Review { state } => json!({
                "id": id, "user": user, "body": post.body, "state": state, "submitted_at": created_at,
                "html_url": format!("{page}#pullrequestreview-{id}"), "commit_id": COMMIT,
                "pull_request_url": self.issue_url(issue, "pulls"), "author_association": "NONE",
            }),
            Kind::Inline { review, path } => json!({
                "id": id, "url": url("pulls/comments"), "html_url": format!("{page}#discussion_r{id}"),
                "pull_request_review_id": review, "diff_hunk": "@@ -1 +1 @@\n-old\n+new", "path": path,
                "line": 1, "original_line": 1, "side": "RIGHT", "commit_id": COMMIT, "original_commit_id": COMMIT,
                "body": post.body, "user": user, "created_at": created_at, "updated_at": updated_at,
                "pull_request_url": self.issue_url(issue, "pulls"), "author_association": "NONE",
            }),
            Kind::Event { name, target } => {
                // The actor of a mention or an assignment is the person on its receiving end.
                let target = self.user(target);
                let mut shape = json!({
                    "id": id, "url": url("issues/events"), "actor": target, "event": name, "commit_id": null,
                    "commit_url": null, "created_at": created_at, "performed_via_github_app": null,
                });
                if *name == "assigned" {
                    (shape["assigner"], shape["assignee"]) = (user, target);
                } else if *name == "review_requested" {
                    (shape["actor"], shape["review_requester"], shape["requested_reviewer"]) =
                        (user.clone(), user, target);
                }
                shape
            }
        }
    }

    pub fn check_run(&self, repository: usize, run: &CheckRun) -> Value {
        let url = self.url(repository, &format!("/check-runs/{}", run.id));
        let page = format!("{}/{}/runs/{}", self.site, self.repositories[repository].name, run.id);
        json!({
            "id": run.id, "head_sha": run.commit, "name": run.name, "external_id": "", "url": url, "html_url": page,
            "details_url": page, "status": if run.conclusion.is_some() { "completed" } else { "in_progress" },
            "conclusion": run.conclusion, "started_at": iso(run.at),
            "completed_at": run.conclusion.as_ref().map(|_| iso(run.at)),
            "output": {
                "title": null, "summary": Some(&run.summary).filter(|summary| !summary.is_empty()), "text": null,
                "annotations_count": 0, "annotations_url": format!("{url}/annotations"),
            },
            "check_suite": { "id": 1 }, "app": null, "pull_requests": [],
        })
    }
}

fn iso(second: i64) -> String {
    jiff::Timestamp::from_second(second).unwrap_or_default().to_string()
}
