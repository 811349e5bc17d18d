//! `cargo xtask demo`: the main job, unattended.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use concierge_testkit::package::Packed;
use concierge_testkit::{Harness, Session, Turn, eventually_within, paths};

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

/// A real model may think for minutes.
const ROUND_LIMIT: Duration = Duration::from_secs(600);

pub async fn demo(packed: Packed) -> Result<()> {
    let dir = paths::target().join("demo");
    if dir.exists() {
        fs::remove_dir_all(&dir)?;
    }
    let mut harness = stage::start(packed, &dir).await?;
    let outcome = perform(&harness).await;
    if outcome.is_err() {
        eprintln!("\nThe Harness printed:\n{}\nThe engine logged:\n{}", harness.console(), harness.engine_log());
    }
    outcome.and(harness.stop().await)
}

async fn perform(harness: &Harness) -> Result<()> {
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
        ensure!(notice.state == "done", "Ticket {} did not get done", notice.ticket_id);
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
