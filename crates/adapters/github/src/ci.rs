//! All that CI says of one commit: check runs, commit statuses, and runs of workflows that have no job to show.

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::why;
use reqwest::StatusCode;

use crate::api::{Answer, Api, Failure, List, Validator};
use crate::wire::{App, CheckRun, CheckRuns, CombinedStatus, CommitStatus, Jobs, WorkflowRun, WorkflowRuns};

pub const ACTIONS: &str = "github-actions";

pub struct Checks {
    pub runs: Vec<CheckRun>,
    pub statuses: Vec<CommitStatus>,
    /// Validators for all of the lists. Unset if one of the lists has none.
    pub validators: Option<Vec<Validator>>,
}

impl CheckRun {
    pub fn has_failed(&self) -> bool {
        matches!(self.conclusion.as_deref(), Some("failure" | "timed_out" | "startup_failure"))
    }

    fn has_passed(&self) -> bool {
        matches!(self.conclusion.as_deref(), Some("success" | "neutral" | "skipped"))
    }

    fn has_ended(&self) -> bool {
        self.status == "completed"
    }
}

impl Checks {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.statuses.is_empty()
    }

    /// The names of the checks that have not ended.
    pub fn running(&self) -> Vec<&str> {
        self.names(|run| !run.has_ended(), |state| state == "pending")
    }

    /// The names of the checks that have ended without passing. A cancelled check has not passed.
    pub fn unpassed(&self) -> Vec<&str> {
        self.names(|run| run.has_ended() && !run.has_passed(), |state| !matches!(state, "pending" | "success"))
    }

    pub fn passed(&self) -> Vec<&str> {
        self.names(CheckRun::has_passed, |state| state == "success")
    }

    fn names(&self, of_run: impl Fn(&CheckRun) -> bool, of_state: impl Fn(&str) -> bool) -> Vec<&str> {
        let statuses = self.statuses.iter().filter(|status| of_state(&status.state)).map(|status| &*status.context);
        self.runs.iter().filter(|run| of_run(run)).map(|run| &*run.name).chain(statuses).collect()
    }
}

/// Turns a refusal for lack of permission into `None`, so that the other checks can still be read.
pub fn if_allowed<T>(outcome: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match outcome {
        Err(failure) if !failure.is_transient() && !failure.stops_everything() => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub async fn read(api: &Api, repository: &str, commit: &str) -> Result<Checks, Failure> {
    if commit.is_empty() || !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(Failure::Unusable(why::github_head_not_a_commit()));
    }
    let [runs, statuses] = ["check-runs", "status"].map(|part| format!("repos/{repository}/commits/{commit}/{part}"));
    let runs = match api.list_with(&runs, &[], |answer: &Answer| Ok(answer.json::<CheckRuns>()?.check_runs)).await {
        // A fine-grained token may read no check runs, but it may read Actions.
        Err(failure)
            if api.is_fine_grained() && failure.has_status(StatusCode::FORBIDDEN) && !failure.stops_everything() =>
        {
            None
        }
        runs => Some(runs?),
    };
    let (actions, query) = (format!("repos/{repository}/actions/runs"), [("head_sha", commit)]);
    let workflows =
        api.list_with(&actions, &query, |answer: &Answer| Ok(answer.json::<WorkflowRuns>()?.workflow_runs)).await;
    let workflows = if runs.is_some() { if_allowed(workflows)? } else { Some(workflows?) };
    let statuses = if_allowed(
        api.list_with(&statuses, &[], |answer: &Answer| Ok(answer.json::<CombinedStatus>()?.statuses)).await,
    )?;
    let validators =
        [runs.as_ref().map(List::whole), workflows.as_ref().map(List::whole), statuses.as_ref().map(List::whole)];
    let validators = validators.into_iter().flatten().collect();

    let (latest, replaced) = latest_runs(workflows.map(|list| list.items).unwrap_or_default());
    let reads_check_runs = runs.is_some();
    let mut runs = runs.map(|list| list.items).unwrap_or_default();
    runs.retain(|run| run.check_suite.as_ref().is_none_or(|suite| !replaced.contains(&suite.id)));
    for WorkflowRun { mut run, path, check_suite_id, .. } in latest {
        let mut has_jobs =
            runs.iter().filter_map(|job| job.check_suite.as_ref()).any(|it| Some(it.id) == check_suite_id);
        if !reads_check_runs && run.has_failed() {
            let jobs = format!("{actions}/{}/jobs", run.id);
            let jobs = api.list_with(&jobs, &[], |answer: &Answer| Ok(answer.json::<Jobs>()?.jobs)).await?.items;
            has_jobs = !jobs.is_empty();
            runs.extend(jobs.into_iter().map(|job| CheckRun { app: Some(App { slug: Some(ACTIONS.into()) }), ..job }));
        }
        // A job that needs another is not listed before that has ended.
        if !has_jobs || !run.has_ended() {
            run.output.summary = run.has_failed().then(|| format!("{path} has run no job. The file may be invalid."));
            runs.push(run);
        }
    }
    Ok(Checks { runs, statuses: statuses.map(|list| list.items).unwrap_or_default(), validators })
}

/// A workflow can run again for one commit, as when a label is added. Returns the last run of each, and the check
/// suites of the runs that those replace.
fn latest_runs(mut runs: Vec<WorkflowRun>) -> (Vec<WorkflowRun>, BTreeSet<u64>) {
    let (mut latest, mut replaced) = (BTreeMap::new(), BTreeSet::new());
    runs.sort_by_key(|workflow| workflow.run.id);
    for run in runs {
        let earlier = latest.insert((run.workflow_id, run.event.clone()), run);
        replaced.extend(earlier.and_then(|earlier| earlier.check_suite_id));
    }
    (latest.into_values().collect(), replaced)
}

/// Whether a pull request that goes to that commit is likely to get checks.
pub async fn is_expected(api: &Api, repository: &str, base: &str) -> Result<bool, Failure> {
    let any = if_allowed(api.get(&format!("repos/{repository}/actions/runs?per_page=1")).await)?;
    let any = any.map(|answer| answer.json::<WorkflowRuns>()).transpose()?;
    Ok(any.is_some_and(|any| !any.workflow_runs.is_empty()) || !read(api, repository, base).await?.is_empty())
}
