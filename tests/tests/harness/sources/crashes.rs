//! One event makes one Ticket, and what was acknowledged is kept, whatever is killed.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use anyhow::Result;
use concierge_testkit::{Harness, Model, stock, worker_session};
use futures_util::future::{join_all, try_join_all};
use rusqlite::{Connection, OpenFlags};
use serde_json::json;

use super::*;
use crate::support::*;

const SENDERS: usize = 8;
/// How many events are acknowledged before each kill.
const BETWEEN_KILLS: usize = 60;

fn column(harness: &Harness, query: &str) -> Result<Vec<String>> {
    let db = Connection::open_with_flags(harness.database(), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    Ok(db.prepare(query)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// How many of fifty copies, posted at once, were stored and how many were duplicates.
async fn fifty_times(harness: &Harness, event: &Value) -> Result<[usize; 2]> {
    let answers = try_join_all((0..50).map(|_| post(harness, "ops", event))).await?;
    let count =
        |status, outcome| answers.iter().filter(|each| each.0 == status && each.1["outcome"] == outcome).count();
    Ok([count(202, "stored"), count(200, "duplicate")])
}

async fn come_back(harness: &mut Harness) -> Result<()> {
    harness.start().await?;
    until("the endpoint to open", async || {
        let (status, _) = post(harness, "ops", &json!({})).await?;
        ensure!([401, 503].contains(&status), "a sender would take {status} as final");
        Ok(status == 401)
    })
    .await
}

#[tokio::test]
async fn replays_add_nothing_and_kills_lose_nothing() -> Result<()> {
    let (model, receiver) = (puppet_workers().await?, Receiver::start().await);
    let mut harness = Harness::scripted(&model).config(json!({"concurrency": 1})).start().await?;
    add(&harness, "ops", &receiver.url(), &["--rate", "0"]).await?;
    scenario(replays_add_nothing(&mut harness, &model, &receiver)).await?;
    scenario(kills_lose_nothing(&mut harness)).await
}

async fn replays_add_nothing(harness: &mut Harness, model: &Model, receiver: &Receiver) -> Result<()> {
    receiver.answers(ResponseTemplate::new(200).set_delay(std::time::Duration::from_mins(2)));

    let event = mention("e1", "rotate the staging key");
    assert_eq!(fifty_times(harness, &event).await?, [1, 49]);
    let ticket = string(&harness.cli().tickets().await?[0]["id"])?;
    model.puppet(&worker_session(&ticket)).answer(stock::done(&ticket, "Rotated", &[])).await?;
    receiver.gets(1).await?;
    harness.kill().await?;
    receiver.answers(ResponseTemplate::new(200));
    come_back(harness).await?;
    assert_eq!(fifty_times(harness, &event).await?, [0, 50]);

    let sent = delivery(harness, "ops", |message| message["state"] == "sent").await?;
    assert!(receiver.gets(2).await?.iter().all(|reply| reply["key"] == sent["id"]));
    for table in ["trigger_event", "ticket", "channel_message"] {
        assert_eq!(column(harness, &format!("SELECT id FROM {table}"))?.len(), 1, "{table}");
    }
    Ok(())
}

async fn kills_lose_nothing(harness: &mut Harness) -> Result<()> {
    let acknowledged = kill_under_load(harness).await?;
    come_back(harness).await?;
    let opened = "SELECT t.title || ' ' || t.id FROM trigger_event e JOIN subscription s USING (thread_key)
        JOIN ticket t ON t.id = s.ticket_id";
    let opened: BTreeSet<_> = column(harness, opened)?.into_iter().collect();
    assert_eq!(acknowledged.difference(&opened).count(), 0, "{acknowledged:?} {opened:?}");
    for table in ["trigger_event", "ticket"] {
        assert_eq!(column(harness, &format!("SELECT id FROM {table}"))?.len(), opened.len(), "{table}");
    }
    Ok(())
}

/// Kills the engine and then the Harness while events pour in. Returns the text and Ticket of each that got a 202.
async fn kill_under_load(harness: &mut Harness) -> Result<BTreeSet<String>> {
    let (api, acknowledged, is_dead) = (harness.api().clone(), RefCell::new(BTreeSet::new()), Cell::new(false));
    let send = async |sender| {
        for number in (0..).take_while(|_| !is_dead.get()) {
            let id = format!("load-{sender}-{number}");
            match answer(api.anonymous(Method::POST, &endpoint("ops"))?.json(&mention(&id, &id))).await {
                Ok((202, body)) => {
                    acknowledged.borrow_mut().insert(format!("{id} {}", string(&body["ticket_ids"][0])?));
                }
                Ok((status, body)) => ensure!(status == 503, "{status} {body}"),
                Err(_) => break,
            }
        }
        Ok(())
    };
    let more = async || {
        let wanted = acknowledged.borrow().len() + BETWEEN_KILLS;
        until("more events to be acknowledged", async || Ok(acknowledged.borrow().len() >= wanted)).await
    };
    let kill = async {
        let killed = async {
            more().await?;
            harness.kill_engine().await?;
            more().await?;
            harness.kill().await
        };
        let killed = killed.await;
        is_dead.set(true);
        killed
    };
    let (sent, killed) = tokio::join!(join_all((0..SENDERS).map(send)), kill);
    sent.into_iter().chain([killed]).collect::<Result<()>>()?;
    Ok(acknowledged.take())
}
