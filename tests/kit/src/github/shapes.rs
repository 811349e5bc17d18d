//! The JSON of GitHub's OpenAPI description. Optional fields may be left out, and none is added.

use serde_json::{Value, json};

use super::state::{Issue, Kind, Notification, Post, State, Subject};

/// Every branch is at this commit, unless a real repository backs the mock.
const COMMIT: &str = "4b1d0c9a7e5f3d2c1b0a99887766554433221100";

const REPOSITORY_LINKS: &str = "archive assignees blobs branches collaborators comments commits compare contents contributors \
    deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages \
    merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees";

impl State {
    pub fn user(&self, login: &str) -> Value {
        let id = login.bytes().fold(7_u32, |id, byte| id.wrapping_mul(31).wrapping_add(byte.into()));
        let kind = if login.ends_with("[bot]") { "Bot" } else { "User" };
        let html_url = format!("{}/{login}", self.site);
        let url = format!("{}/users/{login}", self.api());
        let lists = links(
            &url,
            "avatar events followers following gists organizations received_events repos starred subscriptions",
        );
        let user = merged(
            lists,
            json!({
                "login": login, "id": id, "node_id": node(id.into()), "url": url, "html_url": html_url, "gravatar_id": "", "type": kind,
                "site_admin": false,
            }),
        );
        if login.is_empty() { Value::Null } else { user }
    }

    pub fn html_url(&self, issue: &Issue) -> String {
        let side = if issue.pull.is_some() { "pull" } else { "issues" };
        format!("{}/{}/{side}/{}", self.site, self.repositories[issue.repository].name, issue.number)
    }

    pub fn url(&self, repository: usize, rest: &str) -> String {
        format!("{}/repos/{}{rest}", self.api(), self.repositories[repository].name)
    }

    fn issue_url(&self, issue: &Issue, side: &str) -> String {
        self.url(issue.repository, &format!("/{side}/{}", issue.number))
    }

    pub fn minimal_repository(&self, id: usize) -> Value {
        let full_name = &self.repositories[id].name;
        let (owner, name) = full_name.split_once('/').unwrap_or_default();
        merged(
            links(&self.url(id, ""), REPOSITORY_LINKS),
            json!({
                "id": id, "node_id": node(id as u64), "name": name, "full_name": full_name, "owner": self.user(owner), "private": self.repositories[id].is_private,
                "fork": self.repositories[id].is_fork, "description": null, "html_url": format!("{}/{full_name}", self.site),
                "url": self.url(id, ""),
            }),
        )
    }

    fn repository_shape(&self, id: usize) -> Value {
        let mut shape = merged(self.minimal_repository(id), links(&self.url(id, ""), "clone git ssh svn"));
        for (names, value) in [
            ("forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count", json!(0)),
            (
                "has_downloads has_issues has_projects has_wiki has_pages has_discussions archived disabled",
                json!(false),
            ),
            ("homepage language mirror_url license", Value::Null),
            ("pushed_at created_at updated_at", json!(iso(0))),
            ("default_branch", json!("main")),
        ] {
            names.split(' ').for_each(|name| shape[name] = value.clone());
        }
        shape
    }

    pub fn full_repository(&self, id: usize) -> Value {
        merged(self.repository_shape(id), json!({ "network_count": 0, "subscribers_count": 0 }))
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
            "repository": self.minimal_repository(notification.repository),
            "url": thread_url, "subscription_url": format!("{thread_url}/subscription"),
        })
    }

    fn issue_or_pull(&self, issue: &Issue, side: &str) -> Value {
        json!({
            "id": issue.id, "node_id": node(issue.id), "assignee": null, "url": self.issue_url(issue, side), "html_url": self.html_url(issue),
            "number": issue.number, "state": if issue.closed_at.is_some() { "closed" } else { "open" }, "locked": false,
            "title": issue.title, "body": Some(&issue.body).filter(|body| !body.is_empty()),
            "user": self.user(&issue.author), "labels": [], "milestone": null, "author_association": "NONE",
            "created_at": iso(issue.created_at), "updated_at": iso(issue.updated_at),
            "closed_at": issue.closed_at.map(iso),
        })
    }

    pub fn issue(&self, issue: &Issue) -> Value {
        let mut shape = merged(
            self.issue_or_pull(issue, "issues"),
            links(&self.issue_url(issue, "issues"), "comments events labels"),
        );
        shape["repository_url"] = self.url(issue.repository, "").into();
        shape["comments"] = issue.posts.iter().filter(|post| post.kind == Kind::Comment).count().into();
        if let Some(pull) = &issue.pull {
            let page = self.html_url(issue);
            shape["pull_request"] = json!({
                "url": self.issue_url(issue, "pulls"), "html_url": page, "merged_at": issue.closed_at.filter(|_| pull.is_merged).map(iso),
                "diff_url": format!("{page}.diff"), "patch_url": format!("{page}.patch"),
            });
        }
        shape
    }

    /// A list's entries are not `whole`: they lack `merged`.
    pub fn pull(&self, issue: &Issue, whole: bool) -> Option<Value> {
        let (pull, url) = (issue.pull.as_ref()?, self.issue_url(issue, "pulls"));
        let branch = |repository, name: &str, sha: Option<String>| {
            let repo = self.repository_shape(repository);
            let label = format!("{}:{name}", repo["owner"]["login"].as_str().unwrap_or_default());
            json!({ "label": label, "ref": name, "sha": sha.unwrap_or(COMMIT.into()), "user": repo["owner"], "repo": repo })
        };
        let lists = links(&url, "comments commits diff issue patch review_comment review_comments statuses");
        let mut shape = merged(self.issue_or_pull(issue, "pulls"), lists);
        shape["_links"] = hrefs(&url, "comments commits statuses html issue review_comments review_comment self");
        shape["auto_merge"] = Value::Null;
        shape["merged_at"] = issue.closed_at.filter(|_| pull.is_merged).map(iso).into();
        shape["merge_commit_sha"] = pull.merge_commit.as_deref().unwrap_or(COMMIT).into();
        shape["draft"] = pull.is_draft.into();
        shape["head"] = branch(pull.fork.unwrap_or(issue.repository), &pull.branch, self.head_of(issue));
        shape["base"] = branch(issue.repository, &pull.base, self.commit_of(issue, &pull.base));
        if let Some(stack) = self.stack_membership(issue) {
            shape["stack"] = stack;
        }
        if whole {
            "additions deletions changed_files comments commits review_comments"
                .split(' ')
                .for_each(|count| shape[count] = 0.into());
            (shape["merged_by"], shape["maintainer_can_modify"]) = (Value::Null, pull.maintainer_can_modify.into());
            shape["merged"] = pull.is_merged.into();
            let state = self.obstacle(issue, pull).map_or_else(|| self.unhindered(issue), |(state, _)| state);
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
        let shape = match &post.kind {
            Kind::Comment => json!({
                "id": id, "url": url("issues/comments"), "html_url": format!("{page}#issuecomment-{id}"),
                "body": post.body, "user": user, "created_at": created_at, "updated_at": updated_at,
                "issue_url": self.issue_url(issue, "issues"), "author_association": "NONE",
            }),
            Kind::Review { state } => json!({
                "id": id, "user": user, "body": post.body, "state": state, "submitted_at": created_at,
                "html_url": format!("{page}#pullrequestreview-{id}"), "commit_id": COMMIT, "_links": hrefs(&page, "html pull_request"),
                "pull_request_url": self.issue_url(issue, "pulls"), "author_association": "NONE",
            }),
            Kind::Inline { review, path, line, .. } => json!({
                "_links": hrefs(&page, "self html pull_request"),
                "id": id, "url": url("pulls/comments"), "html_url": format!("{page}#discussion_r{id}"),
                "pull_request_review_id": review, "diff_hunk": "@@ -1 +1 @@\n-old\n+new", "path": path,
                "line": line, "original_line": line, "side": "RIGHT", "commit_id": COMMIT, "original_commit_id": COMMIT,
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
                if ["assigned", "unassigned"].contains(name) {
                    (shape["assigner"], shape["assignee"]) = (user, target);
                } else if *name == "review_requested" {
                    (shape["actor"], shape["review_requester"], shape["requested_reviewer"]) =
                        (user.clone(), user, target);
                }
                shape
            }
        };
        match post.kind {
            Kind::Inline { reply_to: Some(root), .. } => {
                merged(shape, json!({ "node_id": node(id), "in_reply_to_id": root }))
            }
            _ => merged(shape, json!({ "node_id": node(id) })),
        }
    }

    pub fn changed_files(&self, issue: &Issue) -> Option<Vec<Value>> {
        let range = format!("{}...{}", issue.pull.as_ref()?.base, self.head_of(issue)?);
        let file = |name: &str| {
            let diff = self.git(issue, &["diff", &range, "--", name])?;
            let count = |sign| {
                diff.lines().skip_while(|line| !line.starts_with("@@")).filter(|line| line.starts_with(sign)).count()
            };
            Some(merged(
                links(&self.html_url(issue), "blob raw contents"),
                json!({
                    "sha": COMMIT, "filename": name, "status": "modified", "additions": count('+'), "deletions": count('-'),
                    "changes": count('+') + count('-'), "patch": diff.get(diff.find("@@")?..),
                }),
            ))
        };
        self.git(issue, &["diff", "--name-only", &range])?.lines().map(file).collect()
    }
}

pub fn node(id: u64) -> String {
    format!("N_{id}")
}

/// A `<name>_url` for each name.
fn links(under: &str, names: &str) -> Value {
    names.split_whitespace().map(|name| (format!("{name}_url"), json!(format!("{under}/{name}")))).collect()
}

fn hrefs(url: &str, names: &str) -> Value {
    names.split_whitespace().map(|name| (name, json!({ "href": url }))).collect()
}

pub fn merged(mut object: Value, more: Value) -> Value {
    more.as_object().into_iter().flatten().for_each(|(key, value)| object[key] = value.clone());
    object
}

pub fn iso(second: i64) -> String {
    jiff::Timestamp::from_second(second).unwrap_or_default().to_string()
}
