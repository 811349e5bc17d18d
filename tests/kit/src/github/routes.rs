//! The endpoints.

use serde_json::{Value, json};
use wiremock::Request;

use super::GitHubMock;
use super::serve::Answer;
use super::state::{Kind, State};

impl State {
    pub fn route(&mut self, request: &Request, path: &str) -> Answer {
        let segments: Vec<_> = path.split('/').skip(1).collect();
        let answer = match segments.as_slice() {
            ["user"] => Some(Answer::new(200, self.own_user())),
            ["app"] => Some(Answer::new(200, self.app(GitHubMock::ACCOUNT))),
            ["app", "installations", "9", "access_tokens"] => Some(Answer::new(201, self.installation_token())),
            ["notifications"] => Some(self.list_notifications(request)),
            ["repositories", id, rest @ ..] => {
                let id = id.parse().ok().filter(|id| *id < self.repositories.len());
                id.and_then(|id| self.in_repository(request, id, rest))
            }
            ["repos", owner, name, rest @ ..] => self.by_name(request, &format!("{owner}/{name}"), rest),
            _ => None,
        };
        answer.unwrap_or_else(|| Answer::error(404, "Not Found"))
    }

    fn by_name(&mut self, request: &Request, name: &str, rest: &[&str]) -> Option<Answer> {
        let id = self.find_repository(name)?;
        if self.repositories[id].name.eq_ignore_ascii_case(name) {
            return self.in_repository(request, id, rest);
        }
        let query = request.url.query().map(|query| format!("?{query}")).unwrap_or_default();
        let location = format!("{}/repositories/{id}/{}{query}", self.api(), rest.join("/"));
        let status = if request.method == "GET" { 301 } else { 307 };
        Some(Answer::error(status, "Moved Permanently").with("location", location))
    }

    fn list_notifications(&self, request: &Request) -> Answer {
        let mut listed: Vec<_> = self.notifications.iter().filter(|each| each.updated_at >= since(request)).collect();
        listed.sort_by_key(|each| each.updated_at);
        let items = listed.iter().rev().map(|each| self.notification(each)).collect();
        let last_modified = self.notifications.iter().map(|each| each.updated_at).max();
        let answer = page(request, &format!("{}/notifications", self.api()), items, 50);
        Answer { last_modified, ..answer.with("x-poll-interval", self.poll_interval) }
    }

    fn in_repository(&mut self, request: &Request, id: usize, rest: &[&str]) -> Option<Answer> {
        // Paging links name a repository by its id.
        let url = format!("{}/repositories/{id}/{}", self.api(), rest.join("/"));
        match (request.method.as_str(), rest) {
            ("GET", []) => Some(Answer::new(200, self.full_repository(id))),
            ("GET", ["installation"]) => Some(Answer::new(200, self.installation())),
            ("GET", ["issues"]) => Some(page(request, &url, self.list_issues(request, id), 100)),
            ("GET", ["commits", commit, "status"]) => Some(self.combined_status(id, commit)),
            ("GET", ["check-runs", run, "annotations"]) => self.annotations(run),
            ("GET", ["actions", "runs"]) => {
                let commit = request.url.query_pairs().find(|(name, _)| name == "head_sha");
                Some(self.workflow_runs(id, commit.as_ref().map(|(_, commit)| &**commit)))
            }
            ("GET", ["actions", "runs", run, "jobs"]) => self.jobs(id, run),
            ("GET", ["actions", "jobs", job, "logs"]) => self.log(job),
            ("PATCH", ["issues", "comments", comment]) => self.edit_comment(comment, &request.body_json().ok()?),
            ("POST", [to @ .., "reactions"]) => Some(self.react(to.join("/"), &request.body_json().ok()?)),
            ("GET", ["rules", "branches", _]) => Some(page(request, &url, self.listed_rules(id), 100)),
            ("GET", ["stacks"]) => self.stacks_of(self.find_issue(id, &parameter(request, "pull_request")?)?),
            ("GET", ["pulls"]) => Some(page(request, &url, self.list_pulls(request, id), 100)),
            ("POST", ["pulls"]) => self.create_pull(id, &request.body_json().ok()?),
            ("GET", ["commits", commit, "check-runs"]) => {
                let runs = self.check_runs.iter().filter(|run| run.commit == *commit && run.jobless_run_of.is_none());
                let runs: Vec<_> = runs.map(|run| self.check_run(id, run)).collect();
                let (total_count, answer) = (runs.len(), page(request, &url, runs, 100));
                Some(Answer { body: json!({ "total_count": total_count, "check_runs": answer.body }), ..answer })
            }
            (_, [side @ ("issues" | "pulls"), number, rest @ ..]) => {
                let index =
                    self.find_issue(id, number).filter(|at| *side == "issues" || self.issues[*at].pull.is_some())?;
                self.on_issue(request, &url, index, side, rest)
            }
            _ => None,
        }
    }

    fn on_issue(&mut self, request: &Request, url: &str, index: usize, side: &str, rest: &[&str]) -> Option<Answer> {
        if side == "pulls" && rest.is_empty() {
            self.sync_head(index);
        }
        let issue = &self.issues[index];
        if let Some(status) = issue.missing {
            return (status == 410).then(|| Answer::error(410, "This issue was deleted"));
        }
        let list = |is_wanted: fn(&Kind) -> bool| {
            let posts = issue.posts.iter().filter(|post| is_wanted(&post.kind) && post.updated_at >= since(request));
            page(request, url, posts.map(|post| self.post_shape(issue, post)).collect(), 100)
        };
        Some(match (request.method.as_str(), side, rest) {
            ("GET", "issues", []) => Answer::new(200, self.issue(issue)),
            ("GET", "pulls", []) => Answer::new(200, self.pull(issue, true)?),
            ("GET", "issues", ["comments"]) => list(|kind| *kind == Kind::Comment),
            ("GET", "issues", ["events"]) => list(|kind| matches!(kind, Kind::Event { .. })),
            ("GET", "pulls", ["comments"]) => list(|kind| matches!(kind, Kind::Inline { .. })),
            ("GET", "pulls", ["reviews"]) => list(|kind| matches!(kind, Kind::Review { .. })),
            ("PUT", "pulls", ["merge"]) => self.merge_at_once(index, &request.body_json().ok()?)?,
            ("PUT", "pulls", ["merge-async"]) => self.merge_later(index, &request.body_json().ok()?)?,
            ("GET", "pulls", ["merge-async", _]) => Answer::new(200, issue.pull.as_ref()?.merge_result.clone()),
            ("GET", "pulls", ["commits"]) => page(request, url, self.unsigned_commits(issue)?, 100),
            ("GET", "issues", ["timeline"]) => list(Kind::is_of_merge_queue),
            ("POST", "issues", ["comments"]) => self.create_post(index, Kind::Comment, &request.body_json().ok()?)?,
            ("POST", "pulls", ["comments", to, "replies"]) => {
                self.reply_inline(index, to, &request.body_json().ok()?)?
            }
            ("POST", "pulls", ["reviews"]) => self.create_review(index, &request.body_json().ok()?)?,
            ("PATCH", "pulls", []) => self.update_pull(index, &request.body_json().ok()?)?,
            ("GET", "pulls", ["files"]) => page(request, url, self.changed_files(issue).unwrap_or_default(), 100),
            _ => return None,
        })
    }

    /// By the time of their last change.
    fn list_issues(&self, request: &Request, repository: usize) -> Vec<Value> {
        let mut issues: Vec<_> =
            self.issues.iter().filter(|it| it.repository == repository && it.updated_at >= since(request)).collect();
        let is_ascending = parameter(request, "direction").is_some_and(|direction| direction == "asc");
        issues.sort_by_key(|issue| if is_ascending { issue.updated_at } else { -issue.updated_at });
        issues.into_iter().map(|issue| self.issue(issue)).collect()
    }

    fn list_pulls(&self, request: &Request, repository: usize) -> Vec<Value> {
        let (head, state) = (parameter(request, "head"), parameter(request, "state").unwrap_or("open".into()));
        let issues = self.issues.iter().rev().filter(|issue| issue.repository == repository);
        // As on GitHub, a head without its owner filters nothing.
        let branch = head.as_deref().and_then(|head| head.split_once(':')).map(|(_, branch)| branch);
        (issues.filter_map(|issue| self.pull(issue, false)))
            .filter(|pull| state == "all" || pull["state"] == state)
            .filter(|pull| branch.is_none_or(|branch| pull["head"]["ref"] == branch))
            .collect()
    }
}

fn parameter(request: &Request, name: &str) -> Option<String> {
    request.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

fn since(request: &Request) -> i64 {
    let time = parameter(request, "since").map(|time| time.parse::<jiff::Timestamp>().expect("an ISO 8601 time"));
    time.map_or(0, |time| time.as_second())
}

fn page(request: &Request, url: &str, items: Vec<Value>, largest: usize) -> Answer {
    let number = |name| parameter(request, name).and_then(|value| value.parse::<usize>().ok()).filter(|n| *n > 0);
    let (size, current) = (number("per_page").unwrap_or(30).min(largest), number("page").unwrap_or(1));
    let last = items.len().div_ceil(size);
    let answer = Answer::new(200, items.into_iter().skip((current - 1) * size).take(size).collect());
    let kept = request.url.query().unwrap_or_default().split('&').filter(|pair| !pair.starts_with("page="));
    let query: String = kept.map(|pair| format!("{pair}&")).collect();
    let links =
        [(current > 1, current - 1, "prev"), (current < last, current + 1, "next"), (current < last, last, "last")];
    let links =
        links.iter().filter(|link| link.0).map(|(_, page, rel)| format!("<{url}?{query}page={page}>; rel=\"{rel}\""));
    match links.collect::<Vec<_>>() {
        links if links.is_empty() => answer,
        links => answer.with("link", links.join(", ")),
    }
}
