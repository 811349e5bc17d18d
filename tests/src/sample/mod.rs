//! A made-up week, lived through the real use cases, so that a newcomer sees a full panel.

mod inbox;
mod jobs;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::{Ask, ControlAction, NewReport, Reopen, Tools};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::tokens::Tokens;
use concierge_sqlite::SqliteStore;
use concierge_testkit::stock::LONG_TASK;
use jiff::tz::TimeZone;

use crate::{ROUTER, World, session, worker};

/// The Harness's default, so that the work that is still running can go on there.
const MODEL: &str = "deepseek-official/deepseek-flash";

/// How many jobs were done on each day, the last of them being today.
const DONE_BY_DAY: [usize; 7] = [3, 5, 2, 6, 4, 5, 3];

/// Fills a state directory that has no database yet. Later replies to its Source go to `reply_url`.
pub async fn fill(state_dir: &Path, zone: TimeZone, reply_url: &str) -> Result<()> {
    let store = SqliteStore::open(&state_dir.join("concierge.sqlite")).await?;
    let world = World::around(store, None, Settings::default()).await;
    *world.model.name.lock().unwrap() = MODEL.into();
    let now = Timestamp(jiff::Timestamp::now().as_millisecond());
    world.clock.move_to(zone);
    let mut week = Week { world, state_dir: state_dir.to_owned(), now };
    week.go_back(24 * 60 * 7);
    week.open_inbox(reply_url).await?;
    week.routine().await?;
    week.messages().await?;
    week.loose_ends().await
}

struct Week {
    world: World,
    state_dir: PathBuf,
    now: Timestamp,
}

impl Week {
    /// Sets the clock to so many minutes before now.
    fn go_back(&self, minutes: u64) {
        self.world.clock.set(self.now - Duration::from_mins(minutes));
    }

    async fn file(&self, title: &str, ask: Ask) -> TicketId {
        let text = if ask.text.is_empty() { title.to_owned() } else { ask.text.clone() };
        self.world.open(&session(ROUTER), Ask { title: Some(title.into()), text, new: true, ..ask }).await
    }

    /// The worker takes a few minutes, spends some tokens, writes its files and reports.
    async fn report(&self, ticket: &TicketId, state: ReportState, summary: &str, files: &[&str]) -> Result<()> {
        let world = &self.world;
        world.clock.set(world.clock.now() + Duration::from_mins(3));
        let (mut total, size) = (world.ticket(ticket).await.state.spend.tokens, summary.len() as u64);
        total += Tokens { input: 311 * size, output: 37 * size, cache_read: 1_490 * size };
        world.core.spent(&worker(ticket), total, Some(MODEL)).await?;
        let directory = self.state_dir.join("agent").join(ticket.as_str());
        fs::create_dir_all(&directory)?;
        for name in files {
            world.directories.write(ticket, name);
            fs::write(directory.join(name), "This file is part of a made-up sample.\n")?;
        }
        let evidence = files.iter().map(ToString::to_string).collect();
        let report =
            NewReport { ticket_id: ticket.clone(), state, summary: summary.into(), evidence, ..NewReport::default() };
        world.submit(report).await?;
        world.heard(ROUTER).await;
        Ok(())
    }

    async fn job(&self, title: &str, state: ReportState, summary: &str, files: &[&str]) -> Result<TicketId> {
        let ticket = self.file(title, Ask::default()).await;
        self.report(&ticket, state, summary, files).await.map(|()| ticket)
    }

    async fn routine(&self) -> Result<()> {
        let mut jobs = jobs::DONE.iter().cycle();
        for (day, count) in DONE_BY_DAY.into_iter().enumerate() {
            self.go_back(24 * 60 * (6 - day as u64) + 130);
            for (title, summary, files) in jobs.by_ref().take(count) {
                self.job(title, ReportState::Done, summary, files).await?;
            }
            match day {
                1 => self.second_attempt().await?,
                3 => {
                    let ticket = self
                        .job("Renew the staging certificate", ReportState::Failed, "There is no DNS token here.", &[])
                        .await?;
                    self.world.control(&Caller::Operator, ControlAction::Dismiss, Some(&ticket)).await?;
                    self.job("smoke: upload a large file", ReportState::Failed, "The upload timed out.", &[]).await?;
                }
                4 => {
                    let ticket = self.file("Redraw the architecture diagram", Ask::default()).await;
                    self.world.control(&Caller::Operator, ControlAction::Cancel, Some(&ticket)).await?;
                    self.job("smoke: write one line", ReportState::Done, "Wrote it.", &["line.txt"]).await?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    async fn second_attempt(&self) -> Result<()> {
        let first =
            self.job("Find why the nightly export is slow", ReportState::Failed, "It was not slow here.", &[]).await?;
        let leads = vec!["It may be slow only while the backup runs.".into()];
        let second =
            self.world.core.reopen(&session(ROUTER), Reopen { ticket_id: first, leads, ..Reopen::default() }).await?;
        self.world.settle().await;
        let summary = "The export waits for the backup's lock. Starting it an hour later avoids that.";
        self.report(&second.ticket_id, ReportState::Done, summary, &["findings.md"]).await
    }

    /// What the operator finds on coming back.
    async fn loose_ends(&self) -> Result<()> {
        self.go_back(48);
        let failure = "The registry answers 403 for the base image. It needs a token that may pull from it.";
        self.job("Build the release image for arm64", ReportState::Failed, failure, &[]).await?;
        self.go_back(26);
        let question = "Two tables hold the customer's address. Should billing or shipping win when they differ?";
        let blocked = self.job("Merge the duplicate customer records", ReportState::Blocked, question, &[]).await?;
        self.file("Email the merged list to finance", Ask { after: vec![blocked], ..Ask::default() }).await;
        self.go_back(9);
        for (title, progress) in jobs::UNDER_WAY {
            let ticket = self.file(title, Ask { text: format!("{title}. {LONG_TASK}"), ..Ask::default() }).await;
            self.report(&ticket, ReportState::Progress, progress, &[]).await?;
        }
        Ok(())
    }
}
