//! The lost-worker procedure, reopening, pausing and stale Tickets.

use std::time::Duration;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::ControlAction::{Cancel, Dismiss, Pause, Resume};
use concierge_ports::inbound::tools::{Ask, Reopen, Tools};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::sessions::TurnEnding;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_tests::{ROUTER, World, session, unattended, worker};

use crate::{minutes, reason};

async fn missing_step(world: &World, ticket: &TicketId) -> &'static str {
    match world.reopen(&session(ROUTER), ticket).await {
        Err(Error::Refused(refusal)) => refusal.step.unwrap(),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_lost_worker_is_replaced_step_by_step() {
    let world = World::new().await;
    let old = world.file("Mend the roof").await;
    world.directories.write(&old, "notes.md");
    world.worker(&old, |session| session.activity.call = Some("long".into()));
    assert_eq!(missing_step(&world, &old).await, "a");
    world.core.request_status(&session(ROUTER), &old).await.unwrap();
    world.send(&old, "Too early to count").await;
    assert_eq!(missing_step(&world, &old).await, "b");
    world.pass(minutes(5)).await;
    assert_eq!(world.heard(ROUTER).await[0]["step"], "b");
    world.send(&old, "Use slate").await;
    world.pass(minutes(30)).await;
    assert_eq!(missing_step(&world, &old).await, "wait", "it is still in a tool call");
    world.worker(&old, |session| session.activity.call = None);
    world.pass(minutes(5)).await;
    world.pass(minutes(1)).await;
    assert_eq!(world.heard(ROUTER).await[1]["step"], "c");

    let reopen = Reopen {
        ticket_id: old.clone(),
        leads: vec!["It may be the gutter".into(), " ".into()],
        task: None,
        model: None,
    };
    let reopened = world.core.reopen(&unattended(ROUTER), reopen).await.unwrap();
    let new = reopened.ticket_id;
    assert_eq!((reopened.leads, reopened.artifacts), (1, 1));
    assert_eq!(world.reopen(&session(ROUTER), &old).await.unwrap(), new);
    let brief = world.brief(&new);
    let (facts, leads) = brief["task"].as_str().unwrap().split_once("## Unverified leads").unwrap();
    assert!(facts.contains("Mend the roof") && facts.contains("- notes.md") && !facts.contains("gutter"));
    assert!(leads.contains("- It may be the gutter"));
    assert_eq!(brief["recent_messages"][1]["text"], "Use slate");
    assert!(world.directories.files(&new).is_empty());

    let before = world.ticket(&new).await;
    assert_eq!(reason(world.report(&old, ReportState::Done, "Late").await), Reason::ClosedTicket);
    assert_eq!(world.ticket(&new).await, before);
    assert_eq!(world.ticket(&old).await.needs, None);
    assert_eq!(world.heard(ROUTER).await.len(), 2, "the Router knows what it did itself");
}

#[tokio::test]
async fn a_report_ends_the_procedure_and_asking_starts_no_failure_clock() {
    let world = World::new().await;
    let ticket = world.file("Mend the roof").await;
    world.worker(&ticket, |session| session.activity.call = Some("long".into()));
    world.core.request_status(&session(ROUTER), &ticket).await.unwrap();
    world.pass(minutes(60)).await;
    world.send(&ticket, "Hello?").await;
    world.report(&ticket, ReportState::Progress, "Here").await.unwrap();
    world.worker(&ticket, |session| session.end_turn(TurnEnding::Completed));
    assert_eq!(missing_step(&world, &ticket).await, "a");
}

#[tokio::test]
async fn a_router_alone_may_start_a_line_again_twice() {
    let world = World::new().await;
    let mut ticket = world.file("Mend the roof").await;
    for _ in 0..2 {
        world.report(&ticket, ReportState::Failed, "No ladder").await.unwrap();
        ticket = world.reopen(&unattended(ROUTER), &ticket).await.unwrap();
    }
    assert_eq!(world.brief(&ticket)["task"].as_str().unwrap().matches("## Task").count(), 1);
    world.report(&ticket, ReportState::Failed, "No ladder").await.unwrap();
    assert_eq!(reason(world.reopen(&unattended(ROUTER), &ticket).await), Reason::OperatorNeeded);
    let by_another_name = Ask { text: "Try again".into(), continues: Some(ticket.clone()), ..Ask::default() };
    assert_eq!(reason(world.core.ask(&unattended(ROUTER), by_another_name).await), Reason::OperatorNeeded);

    let last = world.reopen(&session(ROUTER), &ticket).await.unwrap();
    world.report(&last, ReportState::Done, "Mended").await.unwrap();
    assert_eq!(reason(world.reopen(&session(ROUTER), &last).await), Reason::AlreadyDone);
}

#[tokio::test]
async fn pausing_all_holds_new_work_until_a_person_resumes() {
    let world = World::new().await;
    let first = world.file("Paint").await;
    world.control(&Caller::Operator, Pause, None).await.unwrap();
    let second = world.file("Mow").await;
    for ticket in [None, Some(&first)] {
        assert_eq!(reason(world.control(&unattended(ROUTER), Resume, ticket).await), Reason::OperatorNeeded);
    }
    world.control(&session(ROUTER), Resume, Some(&first)).await.unwrap();
    assert_eq!([world.state(&first).await, world.state(&second).await], ["running", "paused"]);
    world.control(&Caller::Operator, Resume, None).await.unwrap();
    assert_eq!(world.state(&second).await, "running");
    assert!(matches!(world.control(&worker(&first), Pause, None).await, Err(Error::Forbidden(..))));
}

#[tokio::test]
async fn a_cancel_is_told_to_whoever_did_not_do_it_and_a_failure_can_be_dismissed() {
    let world = World::new().await;
    let [own, other, failed] = [world.file("Paint").await, world.file("Mow").await, world.file("Rake").await];
    world.control(&session(ROUTER), Cancel, Some(&own)).await.unwrap();
    for _ in 0..2 {
        world.control(&Caller::Operator, Cancel, Some(&other)).await.unwrap();
    }
    assert_eq!(world.kinds_heard(ROUTER).await, ["ticket_cancelled"]);

    assert_eq!(reason(world.control(&Caller::Operator, Dismiss, Some(&failed)).await), Reason::NotFailed);
    world.report(&failed, ReportState::Failed, "No rake").await.unwrap();
    assert_eq!(world.core.situation().await.unwrap().attention.len(), 1);
    world.control(&Caller::Operator, Dismiss, Some(&failed)).await.unwrap();
    assert_eq!(world.core.situation().await.unwrap().attention, []);
}

#[tokio::test]
async fn after_a_week_nothing_runs_until_resumed() {
    let mut world = World::new().await;
    let mut tickets = Vec::new();
    for number in 0..5 {
        tickets.push(world.file(&format!("Job {number}")).await);
    }
    world.clock.set(world.clock.now() + Duration::from_hours(7 * 24));
    world.restart().await;
    world.restart().await;
    for ticket in &tickets {
        assert_eq!(world.state(ticket).await, "stale");
    }
    let heard = world.heard(ROUTER).await;
    let stale: Vec<_> = heard.iter().filter(|notice| notice["kind"] == "stale_tickets").collect();
    assert_eq!((stale.len(), &stale[0]["count"]), (1, &5.into()));
    world.control(&Caller::Operator, Resume, None).await.unwrap();
    assert_eq!(world.core.situation().await.unwrap().tickets.running, 3);
}
