//! Work that a worker suggests, and that only the operator files.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::{Control, ControlAction, NewReport, Tools};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Hold, Origin};
use concierge_tests::{ROUTER, TOKEN, World, mention, session, unattended, worker};
use serde_json::json;

use crate::reason;
use crate::review::{claim, on, settings};

async fn suggest(world: &World, ticket: &TicketId, state: ReportState, texts: &[&str]) -> Result<(), Error> {
    let follow_ups = texts.iter().map(ToString::to_string).collect();
    let report =
        NewReport { ticket_id: ticket.clone(), state, summary: "Painted".into(), follow_ups, ..NewReport::default() };
    world.submit(report).await.map(drop)
}

async fn file(world: &World, caller: &Caller, ticket: &TicketId, number: Option<usize>) -> Result<TicketId, Error> {
    let control = Control { number, ..Control::new(ControlAction::FollowUp, Some(ticket.clone())) };
    let controlled = world.core.control(caller, control).await;
    world.settle().await;
    Ok(controlled?.ticket.unwrap().id)
}

#[tokio::test]
async fn the_result_lists_them_and_only_the_operator_files_each_once() {
    let mut world = World::new().await;
    let ticket = world.file("Paint").await;
    assert!(matches!(suggest(&world, &ticket, ReportState::Done, &["More"; 6]).await, Err(Error::Invalid(_))));
    suggest(&world, &ticket, ReportState::Progress, &["Oil the gate"]).await.unwrap();
    suggest(&world, &ticket, ReportState::Done, &["Mend the roof", " ", " Oil the gate "]).await.unwrap();
    let result = world.heard(ROUTER).await.pop().unwrap();
    assert_eq!(result["follow_ups"], json!(["1. Oil the gate", "2. Mend the roof"]));

    assert_eq!(reason(file(&world, &unattended(ROUTER), &ticket, Some(2)).await), Reason::OperatorNeeded);
    assert!(matches!(file(&world, &worker(&ticket), &ticket, Some(2)).await, Err(Error::Forbidden(..))));
    for number in [None, Some(0), Some(3)] {
        assert!(matches!(file(&world, &Caller::Operator, &ticket, number).await, Err(Error::Invalid(_))), "{number:?}");
    }

    let filed = file(&world, &session(ROUTER), &ticket, Some(2)).await.unwrap();
    assert_eq!((world.state(&filed).await.as_str(), world.told(&filed, "Mend the roof")), ("running", 1));
    world.restart().await;
    assert_eq!(file(&world, &Caller::Operator, &ticket, Some(2)).await.unwrap(), filed);
    let listed = world.core.detail(&ticket).await.unwrap().ticket.follow_ups;
    assert_eq!(Vec::from_iter(listed.into_iter().map(|each| each.filed_as)), [None, Some(filed)]);
    assert_eq!(world.core.list(None, 0, 9).await.unwrap().len(), 2);
}

#[tokio::test]
async fn it_comes_after_the_result_on_the_same_project() {
    let world = World::with(settings()).await;
    let ticket = world.open(&session(ROUTER), on("plain", "Paint")).await;
    suggest(&world, &ticket, ReportState::Progress, &["Oil the gate"]).await.unwrap();
    let filed = file(&world, &Caller::Operator, &ticket, None).await.unwrap();
    assert!(world.ticket(&filed).await.has(Hold::Dependency));

    claim(&world, &ticket, "c1").await;
    assert_eq!(world.state(&filed).await, "running");
    let checkout = world.ticket(&filed).await.state.checkout.unwrap();
    assert_eq!((checkout.project.as_str(), &checkout.from.as_ref().unwrap().ticket), ("plain", &ticket));
}

#[tokio::test]
async fn that_of_a_failed_ticket_waits_for_nothing() {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    suggest(&world, &ticket, ReportState::Failed, &["Buy paint"]).await.unwrap();
    let filed = file(&world, &Caller::Operator, &ticket, None).await.unwrap();
    assert_eq!(world.state(&filed).await, "running");
}

#[tokio::test]
async fn that_of_an_outside_ticket_stays_outside_and_has_no_secret() {
    let world = World::new().await;
    world.add_source("chat", "team", &["alice"]).await;
    let ticket = world.request("team", mention("1", "ops:1", "alice", "Rake")).await;
    suggest(&world, &ticket, ReportState::Done, &[&format!("Rotate {TOKEN}")]).await.unwrap();
    let filed = world.ticket(&file(&world, &session(ROUTER), &ticket, None).await.unwrap()).await;
    assert_eq!((filed.origin, filed.state.is_outside), (Origin::Source, Some(true)));
    assert!(filed.intent.contains("Rotate") && !filed.intent.contains(TOKEN), "{}", filed.intent);
}
