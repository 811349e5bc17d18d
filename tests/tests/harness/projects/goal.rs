//! A goal on a real repository, from its request to its landing, with all that can go wrong on the way.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use concierge_testkit::{Cli, Gate, Harness, Model, Reply, Request, eventually_within, stock, until, worker_session};
use serde_json::{Value, json};

use super::Folder;
use crate::support::*;

/// A dozen clones and twice as many checks, on a machine that runs other tests too.
const PATIENCE: Duration = Duration::from_mins(4);
const CHECK: &str = "test -s CHANGES.md && ! grep -q '^<<<<' CHANGES.md";
const SENT_BACK: &str = "Split it into eight notes.";
const STEPS: [(&str, &[&str]); 8] = [
    ("hours", &[]),
    ("prices", &[]),
    ("map", &[]),
    ("staff", &[]),
    ("index", &["hours", "prices", "map"]),
    ("menu", &["prices", "map"]),
    ("news", &["staff"]),
    ("jokes", &["staff", "map"]),
];
/// The steps that each add a line to the end of the same file.
const RIVALS: [&str; 2] = ["hours", "prices"];
/// Keeps the lines of both sides, and finishes the merge or the rebase.
const RESOLVE: &str = "grep -v '^[<=>]' CHANGES.md > .git/both; cp .git/both CHANGES.md; git add -A; \
    GIT_EDITOR=true git rebase --continue || git commit -qm Both";

/// Plays every Session. Each gate keeps those steps in flight until the test opens it.
#[derive(Default)]
struct Script {
    rivals: Gate,
    map: Gate,
    staff: Gate,
    /// The first Ticket of the step `staff`.
    failing: OnceLock<String>,
}

impl Script {
    async fn reply(&self, request: &Request) -> Reply {
        let Some(id) = request.ticket_id() else { return stock::router(request) };
        let brief = request.brief().unwrap_or_default();
        let last = request.last_result().filter(|_| request.new_texts.is_empty());
        if last.is_some_and(|last| last.tool != "bash" && last.refusal().is_err()) {
            return Reply::text("Reported.");
        }
        if brief["goal"]["projects"].is_array() {
            return planner(request);
        }
        match brief["goal"]["your_step"].as_str().unwrap_or_default() {
            "staff" if self.failing.get_or_init(|| id.into()) == id => {
                return stock::report(id, "failed", "Nobody is hired yet.");
            }
            "staff" => self.staff.pass().await,
            "map" => self.map.pass().await,
            _ => self.rivals.pass().await,
        }
        match last {
            Some(last) if last.tool == "bash" => stock::report(id, "done", "The note is written."),
            _ => Reply::bash(&format!("rm -f .git/*.lock; {}", work(&brief))),
        }
    }
}

fn planner(request: &Request) -> Reply {
    if request.results.is_empty() {
        Reply::bash("cat CHANGES.md; echo Planted >> CHANGES.md; touch planted")
    } else if request.texts.iter().any(|text| text.contains(SENT_BACK)) {
        stock::plan(&STEPS)
    } else {
        stock::plan(&STEPS[..2])
    }
}

/// A worker's command, which it may run again after a restart.
fn work(brief: &Value) -> String {
    if let Some(merge) = brief["project"]["merge_base_with"].as_str() {
        return format!("git rebase --abort; git merge --abort; {merge} || {{ {RESOLVE}; }}");
    }
    let step = brief["goal"]["your_step"].as_str().unwrap_or_default();
    let line = format!("grep -qx {step} CHANGES.md || echo {step} >> CHANGES.md");
    let line = if RIVALS.contains(&step) { line.as_str() } else { ":" };
    format!("{line}; echo {step} > {step}.md; git add -A; git commit -qm 'Write {step}'")
}

struct Goal {
    cli: Cli,
    id: String,
}

impl Goal {
    async fn proposes(&self, revision: u32) -> Result<()> {
        until("the plan", async || {
            let plan = self.cli.show(&self.id).await?["plan"].take();
            Ok(plan["revision"] == revision && plan["awaitsApproval"] == true)
        })
        .await
    }

    /// Waits until the step is as `has_arrived` wants it, and returns its Ticket.
    async fn step(&self, name: &str, has_arrived: impl Fn(&Value) -> bool) -> Result<String> {
        eventually_within(PATIENCE, &format!("the step {name}"), async || {
            let plan = self.cli.show(&self.id).await?["plan"].take();
            let steps = plan["steps"].as_array().context("no steps")?;
            ensure!(steps.iter().all(|step| step["state"] != "failed" || step["id"] == "staff"), "{plan}");
            let step = steps.iter().find(|step| step["id"] == name && has_arrived(step));
            step.map(|step| string(&step["ticket"])).transpose()
        })
        .await
    }

    async fn has_in(&self, name: &str) -> Result<()> {
        self.step(name, |step| step["state"] == "done").await.map(drop)
    }
}

async fn crash(harness: &mut Harness) -> Result<()> {
    harness.kill().await?;
    harness.start().await
}

#[tokio::test]
async fn a_goal_of_eight_steps_lands_whole_through_five_kills() -> Result<()> {
    let folder = Folder::new()?;
    let path = folder.repository("site", "echo Changes > CHANGES.md")?;
    let start = folder.sh("site", "git rev-parse main")?;
    let script = Arc::new(Script::default());
    let model = Model::start({
        let script = script.clone();
        move |request| {
            let script = script.clone();
            async move { script.reply(&request).await }
        }
    })
    .await?;
    let config = json!({"concurrency": 6, "projects": {"site": {"path": path, "check": CHECK}}});
    let mut harness =
        Harness::scripted(&model).config(config).env("GIT_CONFIG_GLOBAL", folder.at("gitconfig")).start().await?;
    let cli = harness.cli();
    let is_briefed = |ticket: &str| !model.requests_from(&worker_session(ticket)).is_empty();
    let is_at_work = |step: &Value| step["ticket"].as_str().is_some_and(is_briefed);

    // The planner can read its clone, and cannot write there.
    let id =
        string(&cli.run(&["ticket", "add", "Write the notes", "--project", "site", "--plan"]).await?["ticket_id"])?;
    let goal = Goal { cli: cli.clone(), id: id.clone() };
    goal.proposes(1).await?;
    let requests = model.requests_from(&worker_session(&id));
    let tried = requests.iter().find_map(|request| request.results.first()).context("the planner ran nothing")?;
    assert_mentions(&tried.text, &["Changes", "ead-only file system"]);
    assert_eq!(harness.worker_file(&id, "CHANGES.md")?, "Changes\n");
    assert!(!harness.worker_dir(&id).join("planted").exists());

    cli.run(&["ticket", "send", &id, SENT_BACK]).await?;
    crash(&mut harness).await?;
    goal.proposes(2).await?;
    cli.failure(&["ticket", "approve", &id, "--revision", "1"]).await?;
    cli.run(&["ticket", "approve", &id, "--revision", "2"]).await?;
    crash(&mut harness).await?;
    cli.run(&["ticket", "approve", &id, "--revision", "2"]).await?;

    // The rivals start from the same commit, so one of them has to conflict.
    for rival in RIVALS {
        goal.step(rival, is_at_work).await?;
    }
    let branch = format!("concierge/goal-{id}");
    script.rivals.open();
    until("a step to land", async || Ok(folder.sh("site", &format!("git rev-parse {branch}"))? != start)).await?;
    crash(&mut harness).await?;
    for rival in RIVALS {
        goal.has_in(rival).await?;
    }

    // The reopened step starts from the rivals' commits, which are rebased while it is in flight.
    let failed = goal.step("staff", |step| step["state"] == "failed").await?;
    assert_eq!(cli.show(&id).await?["ticket"]["goal"]["step"], failed);
    cli.run(&["ticket", "reopen", &failed]).await?;
    goal.step("staff", |step| step["ticket"] != failed && is_at_work(step)).await?;
    let moved = folder.sh("site", "echo Moved > moved; git add -A; git commit -qm Move; git rev-parse main")?;
    script.map.open();
    goal.has_in("map").await?;
    crash(&mut harness).await?;
    goal.has_in("index").await?;
    folder.sh("site", &format!("git merge-base --is-ancestor main {branch}"))?;
    script.staff.open();
    for (name, _) in STEPS {
        goal.has_in(name).await?;
    }
    crash(&mut harness).await?;

    cli.reaches(&id, "done").await?;
    assert_eq!(folder.sh("site", "git rev-parse main main~")?, format!("{moved}\n{start}"));
    cli.run(&["ticket", "land", &id]).await?;
    until("the goal to land", async || Ok(cli.show(&id).await?["ticket"]["landing"]["state"] == "landed")).await?;

    let mut subjects = STEPS.map(|(name, _)| format!("Write {name}"));
    subjects.sort();
    assert_eq!(folder.sh("site", &format!("git log --format=%s {moved}..main | sort"))?, subjects.join("\n"));
    for (name, _) in STEPS {
        assert_eq!(folder.sh("site", &format!("git log --format=%s -- {name}.md"))?, format!("Write {name}"));
    }
    assert_eq!(folder.sh("site", "git status --porcelain; tail -n +2 CHANGES.md | sort")?, RIVALS.join("\n"));
    let tickets = cli.tickets().await?;
    let resolvers = tickets.iter().filter(|ticket| ticket["resolves"].is_string()).count();
    // Besides the steps and one worker for the conflict, there are the goal and the attempt that failed.
    assert_eq!((tickets.len(), resolvers), (STEPS.len() + 3, 1), "{tickets:?}");
    until("our refs to go", async || {
        Ok(folder.sh("site", "git for-each-ref refs/heads/concierge refs/concierge/goal-bases")?.is_empty())
    })
    .await
}
