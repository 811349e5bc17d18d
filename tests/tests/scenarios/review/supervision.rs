//! A reviewer that fails only holds work back.

use std::sync::Arc;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Reason;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::ControlAction::{Accept, Cancel, Pause, Resume};
use concierge_ports::inbound::tools::Tools;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::outbound::sessions::{Presence, SessionError, TurnEnding};
use concierge_ports::records::tokens::Tokens;
use concierge_ports::why::Why;
use concierge_tests::{ROUTER, worker};

use super::*;
use crate::{minutes, reason, seconds};

async fn end_turn(world: &World, ticket: &TicketId, number: u32, ending: TurnEnding) {
    in_session(world, ticket, number, |session| session.end_turn(ending));
    world.settle().await;
}

fn prompts(world: &World, ticket: &TicketId, number: u32) -> Vec<String> {
    in_session(world, ticket, number, |it| it.log.iter().chain(&it.inbox).map(|prompt| prompt.text.clone()).collect())
}

/// Returns the reason that the Router is given.
async fn why_it_waits(world: &World, ticket: &TicketId) -> String {
    world.pass(minutes(60)).await;
    let heard = world.heard(ROUTER).await;
    assert_eq!((world.state(ticket).await.as_str(), heard.len()), ("review", 1));
    assert_eq!([&heard[0]["kind"], &heard[0]["review"]["verdict"]], ["review_hold", "no_verdict"]);
    assert_eq!(world.core.situation().await.unwrap().slots.used, 0);
    heard[0]["review"]["summary"].as_str().unwrap().into()
}

#[tokio::test]
async fn a_silent_reviewer_is_nudged_then_replaced_and_then_the_operator_decides() {
    let world = world().await;
    let ticket = submitted(&world, on("site", "Paint")).await;
    world.directories.write(&ticket, "page");
    for _ in 0..2 {
        end_turn(&world, &ticket, 1, TurnEnding::Completed).await;
    }
    assert!(why_it_waits(&world, &ticket).await.contains("superagent_verdict was requested"));
    let told = prompts(&world, &ticket, 1);
    assert!(told.len() == 3 && told[1].contains("without a verdict") && told[2].contains("superagent_verdict now"));
    assert_eq!(brief(&world, &ticket, 2), told[0]);
    let log = world.core.detail(&ticket).await.unwrap().log;
    assert!(log.iter().all(|entry| entry.kind != "watchdog/artifact-progress"), "the worker's files are not its work");
    assert_eq!(reason(judge(&world, &ticket, 2, &[]).await), Reason::ReviewOver);

    world.control(&Caller::Operator, Accept, Some(&ticket)).await.unwrap();
    assert!(world.state(&ticket).await == "done" && is_held_by_review(&world, &ticket).await);
    let body = world.feed.far().pull_request_bodies[0].clone();
    assert!(body.starts_with("Warning: the review gave no verdict") && !body.contains("watchdog"), "{body}");
}

#[tokio::test]
async fn whatever_keeps_a_reviewer_from_its_verdict_the_work_waits_and_can_be_reviewed_again() {
    for cause in ["could not be started", "diff could not be read", "archived", "400 too long"] {
        let world = world().await;
        let ticket = world.open(&session(ROUTER), on("tool", "Paint")).await;
        if cause.contains("started") {
            *world.sessions.launch_error.lock().unwrap() = Some(SessionError::Failed(Why::quote("no such preset")));
        } else if cause.contains("diff") {
            world
                .repositories
                .diffs
                .lock()
                .unwrap()
                .insert("c1".into(), Err(RepositoryError::Failed(Why::quote("lost"))));
        }
        claim(&world, &ticket, "c1").await;
        for number in 1..=2 {
            if cause == "archived" {
                in_session(&world, &ticket, number, |session| session.presence = Presence::Gone);
                world.settle().await;
            }
            for _ in (0..3).filter(|_| cause.starts_with("400")) {
                end_turn(&world, &ticket, number, TurnEnding::Failed(ModelError::Other(cause.into()))).await;
            }
        }
        assert!(why_it_waits(&world, &ticket).await.contains(cause), "{cause}");

        *world.sessions.launch_error.lock().unwrap() = None;
        world.repositories.diffs.lock().unwrap().clear();
        world.control(&Caller::Operator, Resume, Some(&ticket)).await.unwrap();
        judge(&world, &ticket, 3, &[]).await.unwrap();
        assert_eq!(world.heard(ROUTER).await[1]["commit"], "c1");
    }
}

#[tokio::test]
async fn the_same_reviewer_goes_on_after_a_crash_a_pause_and_an_outage() {
    let mut world = world().await;
    let ticket = submitted(&world, on("tool", "Paint")).await;
    world.restart().await;

    world.control(&Caller::Operator, Pause, None).await.unwrap();
    assert_eq!(in_session(&world, &ticket, 1, |session| session.presence), Presence::Unloaded);
    assert_eq!(reason(judge(&world, &ticket, 1, &[]).await), Reason::ReviewOver);
    world.control(&Caller::Operator, Resume, None).await.unwrap();

    let outage = ModelError::Provider { detail: "SERVER".into(), retry_after: None };
    *world.model.error.lock().unwrap() = Some(outage.clone());
    end_turn(&world, &ticket, 1, TurnEnding::Failed(outage)).await;
    world.pass(minutes(120)).await;
    assert_eq!(world.state(&ticket).await, "provider");
    *world.model.error.lock().unwrap() = None;
    while world.state(&ticket).await == "provider" {
        world.pass(seconds(30)).await;
    }

    let told = prompts(&world, &ticket, 1);
    assert!(told.len() == 4 && told[1..].iter().all(|text| text.starts_with("You were interrupted")), "{told:?}");
    judge(&world, &ticket, 1, &[]).await.unwrap();
    assert_eq!((world.state(&ticket).await.as_str(), world.worker(&ticket, |session| session.log.len())), ("done", 1));
}

#[tokio::test]
async fn a_follow_up_or_a_cancel_ends_the_review() {
    let world = world().await;
    let ticket = submitted(&world, on("tool", "Paint")).await;
    assert_eq!(reason(world.core.request_status(&session(ROUTER), &ticket).await), Reason::NoWorker);
    world.send(&ticket, "In blue").await;
    assert_eq!((prompts(&world, &ticket, 1).len(), world.told(&ticket, "In blue")), (1, 1));
    assert_eq!(reason(judge(&world, &ticket, 1, &[]).await), Reason::ReviewOver);

    claim(&world, &ticket, "c1").await;
    world.core.operator_typed(&worker(&ticket), "typed", "And the gate").await.unwrap();
    world.settle().await;
    claim(&world, &ticket, "c2").await;
    assert!(["In blue", "And the gate"].iter().all(|text| brief(&world, &ticket, 3).contains(text)));

    world.control(&Caller::Operator, Cancel, Some(&ticket)).await.unwrap();
    assert!((1..=3).all(|number| in_session(&world, &ticket, number, |it| it.presence) == Presence::Unloaded));
    assert_eq!(reason(judge(&world, &ticket, 3, &[]).await), Reason::ReviewOver);
}

#[tokio::test]
async fn a_reviewer_spends_from_the_tickets_budget() {
    let world = world().await;
    let ticket = submitted(&world, Ask { budget_tokens: Some(1_000), ..on("tool", "Paint") }).await;
    let may_call = async |caller: Caller, input| {
        let may = world.core.may_call_model(&caller, Tokens { input, ..Tokens::default() }, None, 0).await.unwrap();
        world.settle().await;
        may
    };
    assert!(!may_call(worker(&ticket), 600).await && may_call(reviewer(&ticket, 1), 250).await);
    assert!(prompts(&world, &ticket, 1)[1].starts_with("Budget warning"));
    assert!(!may_call(reviewer(&ticket, 1), 400).await);
    assert_eq!(world.state(&ticket).await, "budget");

    world.control(&Caller::Operator, Resume, Some(&ticket)).await.unwrap();
    assert!(may_call(reviewer(&ticket, 1), 400).await);
    judge(&world, &ticket, 1, &["Darker"]).await.unwrap();
    assert!(!may_call(reviewer(&ticket, 1), 450).await && may_call(worker(&ticket), 600).await);
    assert_eq!(world.ticket(&ticket).await.state.spend.tokens.counted(), 1_050);
}

#[tokio::test]
async fn the_work_of_a_lost_host_is_done_and_reviewed_again_elsewhere() {
    let common = world().await;
    let [one, two] = ["one", "two"].map(|id| {
        let settings = Settings { host: id.into(), home: format!("{id}'s"), ..settings() };
        common.beside(Arc::new(common.store.clone()), common.store.changes(), settings)
    });
    for host in [&one, &two] {
        host.core.keep_lease().await.unwrap();
    }
    let ticket = submitted(&one, on("tool", "Paint")).await;
    for _ in 0..12 {
        two.clock.set(two.clock.now() + seconds(5));
        while two.core.keep_lease().await.unwrap().next_in.is_zero() {}
    }
    two.settle().await;
    assert!(two.brief(&ticket).to_string().contains("Host one was lost"));
    claim(&two, &ticket, "c2").await;

    assert_eq!(reason(judge(&one, &ticket, 1, &[]).await), Reason::ReviewOver);
    assert_eq!(in_session(&one, &ticket, 1, |session| session.presence), Presence::Unloaded);
    judge(&two, &ticket, 2, &[]).await.unwrap();
    assert_eq!(two.ticket(&ticket).await.state.checkout.unwrap().approved.as_deref(), Some("c2"));
}
