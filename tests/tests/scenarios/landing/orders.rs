//! The operator's word, and `land: auto`.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::ControlAction::{Discard, Land};
use concierge_ports::inbound::tools::{Control, Tools};
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::traits::Commits;
use concierge_tests::{unattended, worker};
use serde_json::json;

use super::*;
use crate::minutes;

async fn refusal(world: &World, action: ControlAction, ticket: &TicketId) -> Reason {
    match world.control(&session(ROUTER), action, Some(ticket)).await {
        Err(Error::Refused(refusal)) => refusal.reason,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_result_waits_until_the_operator_lands_it() {
    let world = world().await;
    let ticket = finished(&world, "manual", "a").await;
    assert!(world.brief(&ticket)["project"]["landing"].as_str().unwrap().contains("cannot merge"));
    world.pass(minutes(10)).await;
    let queues = world.core.situation().await.unwrap().merge_queues;
    assert_eq!((&*queues[0].project, &queues[0].waiting[0].id), ("manual", &ticket));

    for action in [Land, Discard] {
        let alone = world.control(&unattended(ROUTER), action, Some(&ticket)).await;
        assert!(matches!(alone, Err(Error::Refused(refusal)) if refusal.reason == Reason::OperatorNeeded));
        assert!(matches!(world.control(&worker(&ticket), action, Some(&ticket)).await, Err(Error::Forbidden(..))));
    }
    assert_eq!((state(&world, &ticket).await, base(&world).line.len()), ("waiting".into(), 0));

    assert!(order(&world, Land, &ticket).await.contains("has not landed yet"));
    assert!(order(&world, Land, &ticket).await.contains("already"));
    assert_eq!(refusal(&world, Discard, &ticket).await, Reason::AlreadyLanded);
    assert_eq!(base(&world).line, ["a@0"]);
    assert_eq!(checked(&world), ["a", "a@0"]);
    let notice = json!({
        "kind": "landed", "ticket_id": ticket, "title": "Make a", "state": "landed",
        "summary": "It has landed on main.", "project": "manual", "base": "main", "commit": "a@0",
    });
    assert_eq!(heard(&world, "landed").await, [notice]);
    assert_eq!(world.core.merge_queues().await.unwrap(), []);
}

#[tokio::test]
async fn a_discarded_result_stays_out_until_it_is_landed_after_all() {
    let world = world().await;
    base(&world).is_check_slow = true;
    let ticket = finished(&world, "auto", "a").await;
    order(&world, Discard, &ticket).await;
    base(&world).is_check_slow = false;
    world.pass(minutes(5)).await;
    assert_eq!((state(&world, &ticket).await, base(&world).line.len()), ("discarded".into(), 0));
    order(&world, Land, &ticket).await;
    assert_eq!(state(&world, &ticket).await, "landed");
}

#[tokio::test]
async fn what_has_no_result_is_refused() {
    let world = world().await;
    let (plain, unchanged) = (world.file("Mow").await, finished(&world, "auto", "base").await);
    let failed = file(&world, on("auto", "Paint")).await;
    assert_eq!(refusal(&world, Discard, &plain).await, Reason::NoResult);
    world.report(&failed, ReportState::Failed, "No paint").await.unwrap();
    for ticket in [plain, unchanged, failed] {
        assert_eq!(refusal(&world, Land, &ticket).await, Reason::NoResult);
    }
    assert_eq!(refusal(&world, Land, &"t-none".into()).await, Reason::UnknownTicket);
}

#[tokio::test]
async fn auto_leaves_a_change_to_a_protected_file_to_the_operator() {
    let world = world().await;
    let (plain, touchy) = (finished(&world, "auto", "a").await, finished(&world, "guarded", "b").await);
    assert_eq!([state(&world, &plain).await, state(&world, &touchy).await], ["landed", "waiting!"]);
    let notices = heard(&world, "worker_report").await;
    assert!(notices[0]["landing"].as_str().unwrap().contains("merge queue"));
    assert!(notices[1]["landing"].as_str().unwrap().contains("protected files (Makefile)"));
    order(&world, Land, &touchy).await;
    assert_eq!(state(&world, &touchy).await, "landed");
}

#[tokio::test]
async fn auto_leaves_what_no_review_has_approved_to_the_operator() {
    let world = world().await;
    let ticket = file(&world, Ask { review: true, ..on("auto", "Paint") }).await;
    claim(&world, &ticket, "a").await;
    // Its reviewers never answer.
    world.pass(minutes(120)).await;
    order(&world, ControlAction::Accept, &ticket).await;
    assert_eq!(state(&world, &ticket).await, "waiting!");

    base(&world).conflicting.push("a".into());
    order(&world, Land, &ticket).await;
    assert!(world.ticket(&resolver(&world, &ticket).await).await.state.review.is_asked);
}

#[tokio::test]
async fn an_open_ticket_can_be_told_to_land_when_it_is_done() {
    let world = world().await;
    let ticket = file(&world, on("manual", "Paint")).await;
    assert!(order(&world, Land, &ticket).await.contains("not done yet"));
    claim(&world, &ticket, "a").await;
    assert_eq!(state(&world, &ticket).await, "landed");
}

#[tokio::test]
async fn a_result_from_before_the_queue_can_be_landed() {
    let world = world().await;
    let mut old = world.ticket(&finished(&world, "manual", "a").await).await;
    (old.state.landing, old.revision) = (None, old.revision + 1);
    world.store.commit(Change { writes: vec![Write::UpdateTicket(old.clone().into())] }).await.unwrap();
    order(&world, Land, &old.id).await;
    assert_eq!(base(&world).line, ["a@0"]);
}

#[tokio::test]
async fn a_merge_by_hand_is_noticed_and_told_once() {
    let world = world().await;
    let (merged, other) = (finished(&world, "manual", "a").await, finished(&world, "manual", "b").await);
    world.pass(minutes(1)).await;
    base(&world).by_hand.push("a".into());
    move_base(&world, "theirs");
    world.pass(minutes(5)).await;
    assert_eq!([state(&world, &merged).await, state(&world, &other).await], ["landed", "waiting"]);

    base(&world).by_hand.push("b".into());
    order(&world, Land, &other).await;
    let notices = heard(&world, "landed").await;
    assert_eq!(Vec::from_iter(notices.iter().map(|it| &it["summary"])), ["It is on main. It was merged by hand."; 2]);
    assert!(base(&world).line.is_empty());
}

#[tokio::test]
async fn a_request_can_carry_its_order_to_land() {
    let world = world().await;
    let ask = Ask { land: true, ..on("manual", "Make a") };
    let operator = Caller::Operator;
    let tools: &dyn Tools = &world.core;
    assert!(tools.ask(&unattended(ROUTER), ask.clone()).await.is_err());
    let refused = tools.ask(&operator, Ask { project: None, ..ask.clone() }).await.unwrap_err();
    assert!(refused.to_string().contains("needs a project"), "{refused}");
    assert!(world.core.list(None, 0, 9).await.unwrap().is_empty(), "a refused order files nothing");

    let ticket = world.open(&operator, ask).await;
    claim(&world, &ticket, "a").await;
    assert_eq!(state(&world, &ticket).await, "landed");
}

#[tokio::test]
async fn a_new_order_is_not_answered_with_the_obstacle_of_an_earlier_try() {
    let world = world().await;
    base(&world).refusal = Some("page has unsaved changes".into());
    let ticket = finished(&world, "auto", "a").await;
    world.pass(minutes(60)).await;
    order(&world, Land, &ticket).await;
    assert_eq!(state(&world, &ticket).await, "landing!");

    base(&world).refusal = None;
    let answer = world.core.control(&Caller::Operator, Control::new(Land, Some(ticket.clone()))).await.unwrap();
    assert_eq!(answer.ticket.unwrap().needs, None);
    world.settle().await;
    assert_eq!(state(&world, &ticket).await, "landed");
}
