//! A worker's questions, and the people who answer them.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::{NewReport, Tools};
use concierge_ports::outbound::sessions::WORKER_PREFIX;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_tests::{FakeSession, ROUTER, World, mention, session, unattended, worker};
use serde_json::{Value, json};

use crate::minutes;

async fn asks(world: &World, ticket: &TicketId, question: &str) {
    world.worker(ticket, FakeSession::step);
    world.report(ticket, ReportState::Blocked, question).await.unwrap();
}

async fn types(world: &World, ticket: &TicketId, id: &str, text: &str) {
    world.core.operator_typed(&session(&format!("{WORKER_PREFIX}{ticket}")), id, text).await.unwrap();
    world.settle().await;
}

/// Each recent message of the brief, after the question that it answers.
fn dialogue(world: &World, ticket: &TicketId) -> Value {
    let brief = world.brief(ticket);
    let lines = brief["recent_messages"].as_array().unwrap();
    lines.iter().map(|line| json!([line["in_answer_to"]["question"], line["text"]])).collect()
}

#[tokio::test]
async fn questions_that_a_person_answers_never_fail_a_ticket() {
    let world = World::new().await;
    world.add_source("chat", "team", &["ann"]).await;
    let ticket = world.request("team", mention("0", "ops:1", "ann", "Paint")).await;
    for round in 1..10 {
        asks(&world, &ticket, "Which?").await;
        assert_eq!(world.state(&ticket).await, "answer", "question {round}");
        match round {
            ..4 => world.send(&ticket, "That").await,
            4..7 => drop(world.request("team", mention(&round.to_string(), "ops:1", "ann", "That")).await),
            _ => types(&world, &ticket, &round.to_string(), "That").await,
        }
        assert_eq!(world.state(&ticket).await, "running", "answer {round}");
    }
}

#[tokio::test]
async fn neither_a_bot_nor_a_router_on_its_own_resets_the_streak() {
    let world = World::new().await;
    world.add_source("chat", "team", &["ann"]).await;
    let ticket = world.request("team", mention("0", "ops:1", "ann", "Deploy")).await;
    let (state, summary) = (ReportState::Blocked, "CI is red".into());
    let wait = NewReport { ticket_id: ticket.clone(), state, summary, retry_after_s: Some(60), ..NewReport::default() };
    for round in 1..4 {
        world.request("team", mention(&round.to_string(), "ops:1", "robot", "Still red")).await;
        world.core.send(&unattended(ROUTER), &ticket, "Try again", &[]).await.unwrap();
        world.settle().await;
        world.worker(&ticket, FakeSession::step);
        world.submit(wait.clone()).await.unwrap();
        world.pass(minutes(1)).await;
    }
    assert_eq!(world.state(&ticket).await, "failed");
}

#[tokio::test]
async fn each_later_worker_is_given_the_questions_beside_the_answers() {
    let world = World::new().await;
    let mut ticket = world.file("Paint").await;
    asks(&world, &ticket, "Red or blue?").await;
    world.send(&ticket, "The second").await;
    world.send(&ticket, "And hurry").await;
    asks(&world, &ticket, "The gate too?").await;
    for _ in 0..2 {
        types(&world, &ticket, "one-message", "No").await;
    }
    for _ in 0..2 {
        world.report(&ticket, ReportState::Failed, "No brush").await.unwrap();
        ticket = world.reopen(&Caller::Operator, &ticket).await.unwrap();
        let expected = json!([["Red or blue?", "The second"], [null, "And hurry"], ["The gate too?", "No"]]);
        assert_eq!(dialogue(&world, &ticket), expected);
        let brief = world.brief(&ticket);
        let whole = brief["recent_messages"][0]["in_answer_to"]["read"].as_str().unwrap();
        assert!(world.read(&worker(&ticket), whole).await.unwrap().contains("Red or blue?"));
    }
}

#[tokio::test]
async fn what_is_typed_in_another_session_answers_nothing() {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    asks(&world, &ticket, "Which?").await;
    let ancestors = vec![format!("{WORKER_PREFIX}{ticket}").into()];
    for caller in [session(ROUTER), Caller::Session { id: "fork".into(), ancestors, operator_turn: true }] {
        world.core.operator_typed(&caller, "1", "Blue").await.unwrap();
    }
    assert_eq!(world.state(&ticket).await, "answer");
}
