//! `cargo xtask demo`: the main job, unattended.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use concierge_testkit::package::Packed;
use concierge_testkit::{Harness, Session, Turn, eventually_within, paths, process};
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

/// The first gets a checked branch, and the second puts that on the base.
const ON_REPOSITORY: [&str; 2] = ["In notes, write down in result.md that the queue is open.", "Merge it."];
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
    land_a_change(&mut conversation, repository, filed).await
}

/// `answered` is how many notices the Router has had so far.
async fn land_a_change(conversation: &mut Conversation, repository: &Path, answered: usize) -> Result<()> {
    for (request, notices) in ON_REPOSITORY.into_iter().zip(answered + 1..) {
        ensure!(
            sh(repository, "git rev-list --count main")?.trim() == "1",
            "main has moved before the operator's word"
        );
        conversation.router.converse(request).await?;
        eventually_within(ROUND_LIMIT, "the Router to pass on the outcome", async || {
            Ok((conversation.show_new_turns().await? >= notices).then_some(()))
        })
        .await?;
    }
    let landed = conversation.router.notices().await?.pop().context("the Router has heard nothing")?;
    let head = sh(repository, "sh check.sh; git rev-parse main")?;
    ensure!(landed.state == "landed" && landed.raw["commit"] == head.trim(), "main is at {head}, after {}", landed.raw);
    println!("\n{}", repository.display());
    show("", &sh(repository, "git log --oneline main; git show --format= main")?);
    println!("\nThe change was checked on its branch and again on top of main, and has landed once.");
    Ok(())
}

struct Conversation {
    router: Session,
    shown: usize,
}

impl Conversation {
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
        ensure!(["done", "landed"].contains(&notice.state.as_str()), "Ticket {} did not get done", notice.ticket_id);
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
