//! The same work on a long history and on a tenth of it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use concierge_domain::Duty;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::content::{LogEntry, Message};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::life::{Ending, Life};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Subscription, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::tokens::{Spending, Tokens};
use concierge_ports::records::trigger::{Disposition, Trigger};
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::traits::{Commits, ContentStore};
use concierge_sqlite::SqliteStore;
use concierge_tests::World;
use serde_json::json;
use tempfile::TempDir;

use crate::engine::Engine;
use crate::figures::{Samples, Target, plain, ratio};
use crate::rig::{self, Traffic};
use crate::{intake, stats};

const TICKETS: u32 = 100_000;
const TRIGGERS_PER_TICKET: u32 = 10;
const SPAN: Duration = Duration::from_hours(24 * 365);
const DAY_MS: i64 = 86_400_000;
const QUEUED: usize = 2_000;
const ROUNDS: usize = 300;
const STARTS: usize = 20;
const MEASURES: [&str; 16] = [
    "Ask",
    "Report",
    "Intake of one event",
    "A probe of three workers",
    "Start-up",
    "The panel, today",
    "The panel, 7 days",
    "The panel, all",
    "A Ticket's page",
    "Its result",
    "A page of Triggers",
    "A search for a rare word",
    "A search of Triggers",
    "The Router's list of open work",
    "Its search for a rare word",
    "Its list of everything",
];

struct Site {
    home: TempDir,
    samples: [Samples; MEASURES.len()],
}

pub async fn measure() -> Result<()> {
    let mut sites = [site(TICKETS).await?, site(TICKETS / 10).await?];
    // The two sizes take turns, so that a slow moment of the machine hits both.
    for _ in 0..STARTS {
        for site in &mut sites {
            site.through_the_engine(ROUNDS / STARTS).await?;
        }
    }
    let engine = Engine::start(sites[0].home.path(), json!({"concurrency": 16}), Some(Duration::ZERO)).await?;
    intake::flood(&engine, Traffic::Requests).await?;
    let peak = engine.memory("VmHWM")?;
    engine.stop().await?;

    let [long, short] = &sites;
    for ((what, long), short) in MEASURES.iter().zip(&long.samples).zip(&short.samples) {
        ratio(
            &format!("{what}, at 100,000 Tickets against 10,000 (p50)"),
            long.percentile(50),
            short.percentile(50),
            "ms",
            Target::AtMost(1.5),
        );
    }
    plain("The engine's peak memory at that size, under a flood", peak, "MB", Some(100.0));
    queue().await?;
    stats::measure().await
}

/// The panel with a long queue and with a tenth of it. One Ticket is done, and another holds the only slot.
async fn queue() -> Result<()> {
    let mut sites = Vec::new();
    for queued in [QUEUED, QUEUED / 10] {
        let home = rig::folder()?;
        let engine = Engine::start(home.path(), json!({"concurrency": 1}), None).await?;
        let mut briefed = engine.shim.briefed.subscribe();
        let asked = engine.shim.ask(0).await?;
        let done = asked["value"]["ticket_id"].as_str();
        finish(&engine, done, &mut briefed, &mut Samples::default()).await?;
        for _ in 0..=queued {
            ensure!(engine.shim.ask(0).await?["value"]["ticket_id"].is_string());
        }
        let listed = engine.shim.tool("router-0", "superagent_list", json!({})).await?;
        ensure!(listed["value"]["totals"]["all"] == queued + 2, "{listed}");
        let paths = ["?range=all".into(), format!("/ticket?id={}", done.unwrap_or_default())];
        sites.push((engine, paths.map(|path| (path, Samples::default())), home));
    }
    for _ in 0..ROUNDS {
        for (engine, paths, _) in &mut sites {
            for (path, samples) in paths {
                samples.time(engine.shim.panel(path)).await?;
            }
        }
    }
    for (index, what) in ["The panel", "A finished Ticket's page"].into_iter().enumerate() {
        let [long, short] = [&sites[0], &sites[1]].map(|(_, paths, _)| paths[index].1.percentile(50));
        ratio(&format!("{what}, with 2,000 queued Tickets against 200 (p50)"), long, short, "ms", Target::AtMost(1.5));
    }
    for (engine, ..) in sites {
        engine.stop().await?;
    }
    Ok(())
}

async fn site(tickets: u32) -> Result<Site> {
    let mut site = Site { home: rig::folder()?, samples: Default::default() };
    let database = site.home.path().join("dsh-concierge/concierge.sqlite");
    fill(&database, tickets).await?;
    rig::add_source(site.home.path(), &[]).await?;
    site.probe(&database).await?;
    Ok(site)
}

impl Site {
    async fn through_the_engine(&mut self, rounds: usize) -> Result<()> {
        let [ask, report, intake, _, start, panels @ .., search, triggers, open, word, all] = &mut self.samples;
        let engine = start.time(Engine::start(self.home.path(), json!({"concurrency": 1000}), None)).await?;
        let shim = &engine.shim;
        let mut briefed = shim.briefed.subscribe();
        for _ in 0..rounds {
            let asked = ask.time(shim.ask(0)).await?;
            finish(&engine, asked["value"]["ticket_id"].as_str(), &mut briefed, report).await?;
            ensure!(intake.time(shim.post(&Traffic::Chatter.event())).await? == 202);
            let id = asked["value"]["ticket_id"].as_str().unwrap_or_default();
            let (page, result) = (format!("/ticket?id={id}"), format!("/result?id={id}"));
            let paths = ["?range=today", "?range=7d", "?range=all", &page, &result, "/triggers?source=bench"];
            for (path, samples) in paths.into_iter().zip(&mut *panels) {
                samples.time(shim.panel(path)).await?;
            }
        }
        search.time(shim.panel("?range=all&list=all&q=aardvark")).await?;
        triggers.time(shim.panel("/triggers?source=bench&q=aardvark")).await?;
        for (samples, query) in
            [(open, json!({"status": "open"})), (word, json!({"words": "aardvark"})), (all, json!({}))]
        {
            let listed = samples.time(shim.tool("router-0", "superagent_list", query)).await?;
            ensure!(listed["value"]["totals"].is_object(), "{listed}");
        }
        engine.stop().await
    }

    /// In this process and on a copy, since a probe takes a clock that can be moved.
    async fn probe(&mut self, database: &Path) -> Result<()> {
        let folder = rig::folder()?;
        rusqlite::Connection::open(database)?.backup(
            rusqlite::MAIN_DB,
            folder.path().join("concierge.sqlite"),
            None,
        )?;
        let world = World::over(folder, Settings { ticket_run_limit: Duration::ZERO, ..Settings::default() }).await;
        let mut running = Vec::new();
        for job in 0..3 {
            running.push(world.file(&format!("Job {job}")).await);
        }
        for round in 0..ROUNDS {
            running.iter().for_each(|ticket| world.directories.write(ticket, &round.to_string()));
            world.clock.set(world.clock.now() + world.settings.watchdog_interval);
            self.samples[3].time(world.step(Duty::Watch)).await?;
        }
        Ok(())
    }
}

async fn finish(
    engine: &Engine,
    ticket: Option<&str>,
    briefed: &mut tokio::sync::watch::Receiver<String>,
    report: &mut Samples,
) -> Result<()> {
    let ticket = ticket.context("no Ticket")?;
    let worker = briefed.wait_for(|session| session.ends_with(ticket)).await?.clone();
    let mut finished = engine.shim.finished.subscribe();
    let done = json!({"ticket_id": ticket, "state": "done", "summary": "Done."});
    ensure!(report.time(engine.shim.tool(&worker, "superagent_report", done)).await?["value"]["ok"] == true);
    Ok(finished.changed().await?)
}

/// Copies the rows of one real life cycle, evenly over the past year, through the store.
async fn fill(database: &Path, tickets: u32) -> Result<()> {
    let world = World::new().await;
    let id = world.file(rig::REQUEST).await;
    world.report(&id, ReportState::Done, "The key is rotated, and two services were restarted.").await?;
    let (ticket, report) = (world.ticket(&id).await, world.store.report(&id, 1).await?.context("no report")?);
    let (messages, log) = (world.store.messages(&id, 10).await?, world.store.log(&id, 50).await?);

    let (store, now) = (SqliteStore::open(database).await?, Timestamp(jiff::Timestamp::now().as_millisecond()));
    let mut writes = Vec::new();
    for number in 1..=tickets {
        let (id, at) =
            (TicketId(format!("t-{:09x}", fastrand::u64(..1 << 44))), now - SPAN / tickets * (tickets - number + 1));
        let (thread_key, started_at) = (format!("thread-{id}").into(), Some(at));
        let copy = Ticket {
            id: id.clone(),
            revision: 1,
            thread_key,
            created_at: at,
            updated_at: at,
            started_at,
            life: Life::Closed { at, ending: Ending::Done },
            ..ticket.clone()
        };
        writes.push(Write::Subscribe(Subscription {
            ticket_id: id.clone(),
            thread_key: copy.thread_key.clone(),
            origin: copy.origin,
            created_at: at,
        }));
        writes.extend([
            Write::InsertTicket(Box::new(copy)),
            Write::InsertReport { ticket: id.clone(), report: report.clone() },
            Write::AddSpending(Spending {
                day: Timestamp(at.0 - at.0 % DAY_MS),
                ticket: Some(id.clone()),
                project: None,
                model: "bench".into(),
                tokens: Tokens { input: 9_000, output: 700, cache_read: 40_000 },
            }),
        ]);
        writes.extend(messages.iter().map(|each| {
            Write::InsertMessage(Message {
                id: format!("{id}-m0").into(),
                ticket_id: id.clone(),
                created_at: at,
                ..each.clone()
            })
        }));
        writes.extend(log.iter().map(|each| Write::Log(LogEntry { at, ticket_id: Some(id.clone()), ..each.clone() })));
        writes.extend((0..TRIGGERS_PER_TICKET).map(|index| Write::InsertTrigger(Box::new(trigger(at, index == 0)))));
        if number % 2_000 == 0 || number == tickets {
            store.commit(Change { writes: std::mem::take(&mut writes) }).await?;
        }
    }
    Ok(())
}

fn trigger(at: Timestamp, is_admitted: bool) -> Trigger {
    let event = format!("{:x}", fastrand::u64(..));
    Trigger {
        id: format!("webhook:bench:{event}").into(),
        source: "bench".into(),
        thread_key: format!("webhook:bench:ops:{event}").into(),
        actor: Some("alice".into()),
        human: true,
        addressed: None,
        text: rig::REQUEST.into(),
        meta: json!({"instance": "bench", "conversation": "ops", "messageId": event, "root": event}),
        channel: None,
        url: None,
        disposition: if is_admitted { Disposition::Stored } else { Disposition::Filtered },
        reason: (!is_admitted).then(|| "not_addressed".into()),
        at,
        created_at: at,
    }
}
