use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{Ask, Tools};
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::{Presence, TurnEnding};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_tests::{ROUTER, World, session};
use serde_json::json;

use crate::{minutes, seconds};

const FALLBACK: &str = "concierge-router";

#[tokio::test]
async fn progress_starts_no_turn_and_only_the_latest_rides_along() {
    let world = World::new().await;
    let (busy, quick) = (world.file("busy").await, world.file("quick").await);
    for step in 1..=50 {
        world.report(&busy, ReportState::Progress, &format!("step {step}")).await.unwrap();
    }
    assert!(world.heard(ROUTER).await.is_empty());
    let progress = world.core.take_progress(&session(ROUTER)).await.unwrap();
    assert_eq!(progress.iter().map(|line| &line["summary"]).collect::<Vec<_>>(), ["step 50"]);
    assert!(world.core.take_progress(&session(ROUTER)).await.unwrap().is_empty());

    world.report(&busy, ReportState::Progress, "step 51").await.unwrap();
    world.report(&quick, ReportState::Done, "ok").await.unwrap();
    assert_eq!(world.messages_to(ROUTER)[0]["progress"][0]["summary"], "step 51");
    assert_eq!(world.core.detail(&busy).await.unwrap().reports.len(), 51);
}

#[tokio::test]
async fn what_arrives_while_the_router_thinks_is_one_bounded_message() {
    let world = World::with(Settings { concurrency: 100, ..Settings::default() }).await;
    world.sessions.with(&ROUTER.into(), |router| router.step());
    let mut tickets = Vec::new();
    for number in 0..70 {
        tickets.push(world.file(&format!("job {number}")).await);
        world.report(&tickets[number], ReportState::Done, &"result ".repeat(100)).await.unwrap();
    }
    assert!(world.messages_to(ROUTER).is_empty());
    world.sessions.with(&ROUTER.into(), |router| router.end_turn(TurnEnding::Completed));

    let heard: Vec<_> = world.heard(ROUTER).await.iter().map(|notice| notice["ticket_id"].clone()).collect();
    assert_eq!(json!(heard), json!(tickets));
    let first = &world.messages_to(ROUTER)[0];
    assert_eq!([&first["notices"], &first["earlier"]].map(|part| part.as_array().unwrap().len()), [12, 48]);
    let folded = &first["earlier"][0];
    assert_eq!(folded["state"], "done");
    assert!(
        world.read(&session(ROUTER), folded["ref"].as_str().unwrap()).await.unwrap().contains(&"result ".repeat(100))
    );
}

#[tokio::test]
async fn a_second_notice_waits_out_the_batch_window() {
    let world = World::new().await;
    let tickets = [world.file("one").await, world.file("two").await];
    for ticket in &tickets {
        world.report(ticket, ReportState::Done, "ok").await.unwrap();
        world.sessions.with(&ROUTER.into(), |router| router.end_turn(TurnEnding::Completed));
        assert_eq!(world.messages_to(ROUTER).len(), 1);
    }
    world.pass(world.settings.router_batch).await;
    assert_eq!(world.messages_to(ROUTER).len(), 2);
}

#[tokio::test]
async fn every_session_that_opened_or_joined_hears_once() {
    let world = World::new().await;
    world.sessions.with(&"second".into(), |_| ());
    let ticket = world.file("write a.txt").await;
    for text in ["shorten a.txt", "sign a.txt"] {
        world.route(&session("second"), Ask { text: text.into(), ..Ask::default() }).await;
    }
    world.worker(&ticket, |session| session.step());
    world.report(&ticket, ReportState::Failed, "no ink").await.unwrap();
    assert_eq!(
        [world.heard(ROUTER).await.len(), world.heard("second").await.len(), world.heard(FALLBACK).await.len()],
        [1, 1, 0]
    );
}

#[tokio::test]
async fn a_router_whose_turn_failed_is_woken_without_the_text() {
    let mut world = World::new().await;
    let ticket = world.file("one").await;
    world.report(&ticket, ReportState::Done, "the result").await.unwrap();
    world.sessions.with(&ROUTER.into(), |router| router.end_turn(TurnEnding::Failed(ModelError::Other("400".into()))));
    world.pass(seconds(5)).await;
    world.restart().await;
    world.pass(seconds(5)).await;
    let kinds: Vec<_> = world.heard(ROUTER).await.iter().map(|message| message["kind"].clone()).collect();
    assert_eq!(kinds, ["worker_report", "wake", "wake"]);
    world.pass(minutes(600)).await;
    assert_eq!(json!(world.messages_to(ROUTER)).to_string().matches("the result").count(), 1);
    assert_eq!(world.messages_to(ROUTER).len(), 3);
}

#[tokio::test]
async fn our_own_router_takes_a_turn_only_for_what_was_asked_in_its_chat() {
    let mut world = World::new().await;
    let finish = async |world: &World, caller: &Caller, text: &str| {
        let ticket = world.open(caller, Ask { text: text.into(), ..Ask::default() }).await;
        world.report(&ticket, ReportState::Done, "ok").await.unwrap();
    };
    let turns = |world: &World| world.sessions.get(&FALLBACK.into()).unwrap().turns;

    finish(&world, &Caller::Operator, "from the command line").await;
    world.restart().await;
    world.pass(minutes(600)).await;
    assert_eq!((world.heard(FALLBACK).await.len(), turns(&world)), (1, 0));
    assert!(world.alerts().await.is_empty());

    finish(&world, &session(FALLBACK), "from its chat").await;
    assert_eq!((world.heard(FALLBACK).await.len(), turns(&world)), (2, 1));
    finish(&world, &Caller::Operator, "after the operator has left").await;
    assert_eq!((world.heard(FALLBACK).await.len(), turns(&world)), (3, 1));
}

#[tokio::test]
async fn a_notice_with_no_filing_session_goes_to_our_own_router_once() {
    let world = World::new().await;
    let ask = |text: &str| Ask { text: text.into(), ..Ask::default() };
    let by_cli = world.open(&Caller::Operator, ask("from the command line")).await;
    let orphan = world.file("write a.txt").await;
    world.route(&session("deleted"), ask("shorten a.txt")).await;
    world.sessions.with(&ROUTER.into(), |router| router.presence = Presence::Gone);
    for ticket in [&by_cli, &orphan] {
        world.worker(ticket, |session| session.step());
        world.report(ticket, ReportState::Done, "ok").await.unwrap();
    }
    let heard: Vec<_> = world.heard(FALLBACK).await.iter().map(|notice| notice["ticket_id"].clone()).collect();
    assert_eq!(json!(heard), json!([by_cli, orphan]));
}

#[tokio::test]
async fn a_hold_that_names_no_ticket_wakes_our_own_router_only_if_its_chat_has_an_open_one() {
    for (caller, turns) in [(Caller::Operator, 0), (session(FALLBACK), 1)] {
        let world = World::new().await;
        let ticket = world.open(&caller, Ask { text: "Paint".into(), ..Ask::default() }).await;
        let error = ModelError::Provider { detail: "QUOTA".into(), retry_after: None };
        *world.model.error.lock().unwrap() = Some(error.clone());
        world.worker(&ticket, |session| session.end_turn(TurnEnding::Failed(error)));
        world.settle().await;
        assert_eq!(world.kinds_heard(FALLBACK).await, ["provider_hold"]);
        assert_eq!(world.sessions.get(&FALLBACK.into()).unwrap().turns, turns);
    }
}
