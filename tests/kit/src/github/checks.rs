//! Check runs, jobs of GitHub Actions and commit statuses.

use serde_json::{Value, json};
use wiremock::matchers::path;
use wiremock::{Mock, ResponseTemplate};

use super::GitHubMock;
use super::serve::Answer;
use super::shapes::{iso, node};
use super::state::{CheckRun, State};

fn replace(runs: &mut Vec<CheckRun>, new: CheckRun) {
    runs.retain(|run| run.commit != new.commit || run.name != new.name);
    runs.push(new);
}

impl GitHubMock {
    fn new_run(&self, commit: &str, name: &str, conclusion: Option<&str>, summary: &str) -> CheckRun {
        let state = &mut self.shared().state;
        let (id, at, conclusion) = (state.next_id(), state.now(), conclusion.map(Into::into));
        let (commit, name, summary) = (commit.into(), name.into(), summary.into());
        CheckRun { id, commit, name, conclusion, summary, job: None, jobless_run_of: None, at }
    }

    /// Adds an App's check run to a commit, or replaces the one of that name. With no conclusion it is still running.
    pub fn check_run(&self, commit: &str, name: &str, conclusion: Option<&str>, summary: &str) {
        let run = self.new_run(commit, name, conclusion, summary);
        replace(&mut self.shared().state.check_runs, run);
    }

    /// A run of that workflow which has no job, because it waits or has failed to start. Earlier runs stay listed.
    pub fn jobless_run(&self, commit: &str, workflow: u64, conclusion: Option<&str>) {
        let run = CheckRun { jobless_run_of: Some(workflow), ..self.new_run(commit, "CI", conclusion, "") };
        self.shared().state.check_runs.push(run);
    }

    /// A job that has failed in its second step, which printed `output`. As on GitHub, it has no summary.
    pub async fn failed_job(&self, commit: &str, name: &str, annotation: &str, output: &str) {
        let run = self.new_run(commit, name, Some("failure"), "");
        let log = format!(
            "##[group]Run actions/checkout@v4\n##[endgroup]\n{}##[group]Run make test\n\x1b[36;1mmake test\x1b[0m\n\
             ##[endgroup]\n{output}\n##[error]Process completed with exit code 2.\nPost job cleanup.",
            "Receiving objects\n".repeat(5000)
        );
        let log: String = log.lines().map(|line| format!("2026-01-05T10:00:00.1234567Z {line}\r\n")).collect();
        let (place, served) =
            (format!("/logs/{}", run.id), ResponseTemplate::new(200).set_body_string(format!("\u{feff}{log}")));
        Mock::given(path(&place)).respond_with(served).mount(&self.storage).await;
        let job = Some((annotation.into(), format!("{}{place}?sig=signed", self.storage.uri())));
        replace(&mut self.shared().state.check_runs, CheckRun { job, ..run });
    }

    /// For each download of a log, whether it came with credentials.
    pub async fn log_downloads(&self) -> Vec<bool> {
        let requests = self.storage.received_requests().await.unwrap_or_default();
        requests.iter().map(|request| request.headers.contains_key("authorization")).collect()
    }

    /// `state` is `pending`, `success`, `failure` or `error`.
    pub fn commit_status(&self, commit: &str, context: &str, state: &str, description: &str) {
        let status = self.new_run(commit, context, Some(state), description);
        replace(&mut self.shared().state.statuses, status);
    }
}

impl State {
    pub fn check_run(&self, repository: usize, run: &CheckRun) -> Value {
        let url = self.url(repository, &format!("/check-runs/{}", run.id));
        let page = format!("{}/{}/runs/{}", self.site, self.repositories[repository].name, run.id);
        json!({
            "id": run.id, "node_id": node(run.id), "head_sha": run.commit, "name": run.name, "external_id": "", "url": url,
            "html_url": page, "details_url": page, "status": if run.conclusion.is_some() { "completed" } else { "in_progress" },
            "conclusion": run.conclusion, "started_at": iso(run.at), "completed_at": run.conclusion.as_ref().map(|_| iso(run.at)),
            "output": {
                "title": null, "summary": Some(&run.summary).filter(|summary| !summary.is_empty()), "text": null,
                "annotations_count": u8::from(run.job.is_some()), "annotations_url": format!("{url}/annotations"),
            },
            "check_suite": { "id": run.id }, "pull_requests": [],
            "app": self.app(if run.job.is_some() { "github-actions" } else { "other-ci" }),
        })
    }

    pub fn combined_status(&self, repository: usize, commit: &str) -> Answer {
        let url = self.url(repository, &format!("/commits/{commit}"));
        let shape = |status: &CheckRun| {
            json!({
                "id": status.id, "node_id": node(status.id), "state": status.conclusion, "context": status.name, "url": url,
                "description": status.summary, "target_url": null, "avatar_url": null, "created_at": iso(status.at), "updated_at": iso(status.at),
            })
        };
        let statuses: Vec<_> = self.statuses.iter().filter(|status| status.commit == commit).map(shape).collect();
        let has = |state: &str| statuses.iter().any(|status| status["state"] == state);
        let state = match (has("failure") || has("error"), has("pending") || statuses.is_empty()) {
            (true, _) => "failure",
            (_, true) => "pending",
            _ => "success",
        };
        Answer::new(
            200,
            json!({
                "state": state, "sha": commit, "total_count": statuses.len(), "statuses": statuses,
                "repository": self.minimal_repository(repository), "commit_url": url, "url": format!("{url}/status"),
            }),
        )
    }

    /// Each job is a run of its own, with the same id.
    pub fn workflow_runs(&self, repository: usize, commit: Option<&str>) -> Answer {
        let shape = |run: &CheckRun| {
            let mut shape = json!({
                "id": run.id, "name": "CI", "node_id": node(run.id), "head_branch": null, "head_sha": run.commit, "path": ".github/workflows/ci.yml",
                "run_number": 1, "event": "pull_request", "status": if run.conclusion.is_some() { "completed" } else { "queued" },
                "conclusion": run.conclusion, "workflow_id": run.jobless_run_of.unwrap_or(run.id), "check_suite_id": run.id,
                "pull_requests": [], "created_at": iso(run.at), "updated_at": iso(run.at), "head_commit": null, "display_title": "CI",
                "repository": self.minimal_repository(repository), "head_repository": self.minimal_repository(repository),
            });
            for part in ["", "html_", "jobs_", "logs_", "check_suite_", "artifacts_", "cancel_", "rerun_", "workflow_"]
            {
                shape[format!("{part}url")] = self.url(repository, &format!("/actions/runs/{}", run.id)).into();
            }
            shape
        };
        let runs = self.check_runs.iter().rev().filter(|run| run.job.is_some() || run.jobless_run_of.is_some());
        let runs: Vec<_> = runs.filter(|run| commit.is_none_or(|commit| run.commit == commit)).map(shape).collect();
        Answer::new(200, json!({"total_count": runs.len(), "workflow_runs": runs}))
    }

    pub fn jobs(&self, repository: usize, id: &str) -> Option<Answer> {
        let run = self.check_runs.iter().find(|run| run.id.to_string() == id)?;
        if run.jobless_run_of.is_some() {
            return Some(Answer::new(200, json!({"total_count": 0, "jobs": []})));
        }
        let url = self.url(repository, &format!("/actions/jobs/{id}"));
        let job = json!({
            "id": run.id, "run_id": run.id, "run_url": url, "node_id": node(run.id), "head_sha": run.commit, "url": url, "html_url": url,
            "status": "completed", "conclusion": run.conclusion, "created_at": iso(run.at), "started_at": iso(run.at), "completed_at": iso(run.at),
            "name": run.name, "check_run_url": url, "labels": [], "runner_id": null, "runner_name": null, "runner_group_id": null,
            "runner_group_name": null, "workflow_name": "CI", "head_branch": null,
        });
        Some(Answer::new(200, json!({"total_count": 1, "jobs": [job]})))
    }

    fn job(&self, id: &str) -> Option<&(String, String)> {
        self.check_runs.iter().find(|run| run.id.to_string() == id)?.job.as_ref()
    }

    pub fn annotations(&self, id: &str) -> Option<Answer> {
        Some(Answer::new(
            200,
            json!([{
                "path": "page", "blob_href": self.site, "start_line": 2, "end_line": 2, "start_column": null, "end_column": null,
                "annotation_level": "failure", "title": "", "message": self.job(id)?.0, "raw_details": "",
            }]),
        ))
    }

    pub fn log(&self, id: &str) -> Option<Answer> {
        Some(Answer::new(302, Value::Null).with("location", &self.job(id)?.1))
    }
}
