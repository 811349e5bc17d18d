//! `cargo xtask demo`: the main job, unattended.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use concierge_testkit::package::Packed;
use concierge_testkit::{Harness, Notice, Session, Turn, eventually_within, paths, process, stock};
use serde_json::json;

use crate::stage;

/// The requests of one round are typed together. The next round waits until they are all answered.
const ROUNDS: [&[&str]; 2] = [
    &[
        "Write a haiku about queues to a file.",
        "把 1 到 20 之间的质数写进一个文件。",
        "Write a packing list for a day hike to a file.",
    ],
    &["Now add a closing line to the file that was finished last."],
];

const CHANGE: &str = "In notes, write down in result.md that the queue is open.";
const GOAL: &str = "In notes, make up a note on our opening hours and one on our prices, and then an index of both.";
/// A small repository, whose check wants something in every note.
const REPOSITORY: &str = r#"git init -q -b main; git config user.name Operator; git config user.email operator@localhost
    echo '# Notes' > README.md; echo 'for note in *.md; do test -s "$note" || exit 1; done' > check.sh
    git add -A; git -c commit.gpgsign=false commit -qm 'Begin the notes'"#;

/// A real model may think for minutes.
const ROUND_LIMIT: Duration = Duration::from_secs(600);

pub async fn demo(packed: Packed) -> Result<()> {
    let dir = paths::target().join("demo");
    if dir.exists() {
        fs::remove_dir_all(&dir)?;
    }
    let repository = dir.join("notes");
    fs::create_dir_all(&repository)?;
    sh(&repository, REPOSITORY)?;
    let config = json!({"projects": {"notes": {"path": repository, "check": "sh check.sh"}}});
    let mut harness = stage::start(packed, &dir, config).await?;
    let outcome = perform(&harness, &repository).await;
    if outcome.is_err() {
        eprintln!("\nThe Harness printed:\n{}\nThe engine logged:\n{}", harness.console(), harness.engine_log());
    }
    outcome.and(harness.stop().await)
}

fn sh(directory: &Path, script: &str) -> Result<String> {
    process::output(Command::new("sh").args(["-ec", script]).current_dir(directory))
}

async fn perform(harness: &Harness, repository: &Path) -> Result<()> {
    let mut conversation = Conversation { router: stage::open_router(harness).await?, shown: 0 };
    let mut filed = 0;
    for requests in ROUNDS {
        for request in requests {
            conversation.router.converse(request).await?;
            conversation.show_new_turns().await?;
        }
        filed += requests.len();
        let tickets = harness.cli().tickets().await?.len();
        ensure!(tickets == filed, "{filed} requests became {tickets} Tickets");
        eventually_within(ROUND_LIMIT, "the Router to answer for each Ticket", async || {
            Ok((conversation.show_new_turns().await? >= filed).then_some(()))
        })
        .await?;
    }

    let mut announced: Vec<_> = conversation.router.notices().await?.into_iter().map(|each| each.ticket_id).collect();
    announced.iter().try_for_each(|ticket_id| show_files(harness, ticket_id))?;
    announced.sort();
    let done = harness.cli().ids("done").await?;
    ensure!(announced == done, "{done:?} are done, but the Router heard of {announced:?}");
    println!("\n{filed} requests, {} Tickets done, each announced once.", done.len());
    land_a_change(&mut conversation, repository).await?;
    land_a_goal(&mut conversation, repository).await
}

async fn land_a_change(conversation: &mut Conversation, repository: &Path) -> Result<()> {
    let start = sh(repository, "git rev-parse main")?;
    conversation.say_and_await(CHANGE, "done").await?;
    land(conversation, repository, &start).await?;
    println!("\nThe change was checked on its branch and again on top of main, and has landed once.");
    Ok(())
}

async fn land_a_goal(conversation: &mut Conversation, repository: &Path) -> Result<()> {
    let start = sh(repository, "git rev-parse main")?;
    let plan = conversation.say_and_await(&format!("{GOAL} {}", stock::PLAN_FIRST), "plan").await?;
    let result = conversation.say_and_await("Approve it.", "done").await?;
    ensure!(result.ticket_id == plan.ticket_id, "the Router has heard of a single step: {}", result.raw);
    land(conversation, repository, &start).await?;
    println!("\nThe goal's plan was approved once, and its steps have landed as one result, with a commit for each.");
    Ok(())
}

/// Has the latest result merged. `start` is where `main` was before the work began.
async fn land(conversation: &mut Conversation, repository: &Path, start: &str) -> Result<()> {
    ensure!(sh(repository, "git rev-parse main")? == start, "main has moved before the operator's word");
    let landed = conversation.say_and_await("Merge it.", "landed").await?;
    let head = sh(repository, "sh check.sh; git rev-parse main")?;
    ensure!(landed.raw["commit"] == head.trim(), "main is at {head}, after {}", landed.raw);
    println!("\n{}", repository.display());
    show("", &sh(repository, &format!("git log --oneline main; git diff {} main", start.trim()))?);
    Ok(())
}

struct Conversation {
    router: Session,
    shown: usize,
}

impl Conversation {
    /// Says this, and waits until the Router has answered a new notice with that state.
    async fn say_and_await(&mut self, request: &str, state: &str) -> Result<Notice> {
        let earlier = self.show_new_turns().await?;
        self.router.converse(request).await?;
        eventually_within(ROUND_LIMIT, "the Router to pass on the outcome", async || {
            let answered = self.show_new_turns().await?;
            let notices = self.router.notices().await?;
            Ok(notices.into_iter().take(answered).skip(earlier).find(|notice| notice.state == state))
        })
        .await
    }

    /// Prints the turns that have ended since the last call, and returns how many notices have been answered in all.
    async fn show_new_turns(&mut self) -> Result<usize> {
        let ended: Vec<_> = self.router.turns().await?.into_iter().take_while(|turn| turn.end.is_some()).collect();
        ended.iter().skip(self.shown).try_for_each(show_turn)?;
        self.shown = ended.len();
        Ok(ended.iter().map(|turn| turn.notices.len()).sum())
    }
}

fn show_turn(turn: &Turn) -> Result<()> {
    println!();
    turn.typed.iter().for_each(|text| show("Operator", text));
    for notice in &turn.notices {
        show("Notice", &format!("{} {}: {}", notice.ticket_id, notice.state, notice.summary));
        for step in notice.raw["steps"].as_array().into_iter().flatten() {
            show("", step.as_str().unwrap_or_default());
        }
        ensure!(
            ["plan", "done", "landed"].contains(&notice.state.as_str()),
            "Ticket {} did not get done",
            notice.ticket_id
        );
    }
    show("Router", &turn.answer);
    let end = turn.end.as_deref().unwrap_or_default();
    ensure!(end == "completed", "the Router's turn ended as: {end}");
    Ok(())
}

fn show_files(harness: &Harness, ticket_id: &str) -> Result<()> {
    let dir = harness.worker_dir(ticket_id);
    let files = paths::files_in(&dir)?;
    ensure!(!files.is_empty(), "Ticket {ticket_id} made no file");
    for path in files.iter().map(|file| dir.join(file)) {
        println!("\n{}", path.display());
        let content = fs::read(&path).with_context(|| format!("reading {}", path.display()))?;
        show("", &String::from_utf8_lossy(&content));
    }
    Ok(())
}

fn show(mut speaker: &str, text: &str) {
    for line in text.lines() {
        println!("{:<9}{line}", std::mem::take(&mut speaker));
    }
}
