//! Conflicts, and changes that fail only together.

use concierge_ports::inbound::tools::ControlAction::{Cancel, Discard, Land};

use super::*;
use crate::minutes;

/// The result `b` on that project, which conflicts with `a` and is with a worker.
async fn conflict(project: &str) -> (World, TicketId, TicketId) {
    let world = world().await;
    finished(&world, "auto", "a").await;
    base(&world).conflicting.push("b".into());
    let ticket = finished(&world, project, "b").await;
    if project != "auto" {
        order(&world, Land, &ticket).await;
    }
    let worker = resolver(&world, &ticket).await;
    (world, ticket, worker)
}

#[tokio::test]
async fn a_conflict_goes_to_a_worker_with_both_sides_and_lands_once() {
    // The operator's word carries over, also past a protected file.
    for project in ["auto", "manual", "guarded"] {
        let (world, ticket, worker) = conflict(project).await;
        let brief = world.brief(&worker);
        let task = brief["task"].as_str().unwrap();
        assert!(["conflicts with main in page", "a@0", "Make b"].iter().all(|words| task.contains(words)), "{task}");
        assert_eq!((&brief["continues"]["ticket_id"], head(&world, &worker)), (&ticket.as_str().into(), "b".into()));
        assert!(brief["project"]["merge_base_with"].as_str().unwrap().starts_with("git pull"));

        finished(&world, "auto", "c").await;
        claim(&world, &worker, "b2").await;
        assert_eq!(base(&world).line, ["a@0", "c@1", "b2@2"]);
        assert!(checked(&world).ends_with(&["b2".into(), "b2@2".into()]));
        assert_eq!([state(&world, &ticket).await, state(&world, &worker).await], ["landed"; 2]);
        let notices = heard(&world, "landed").await;
        assert_eq!((notices.len(), &notices[2]["ticket_id"]), (3, &ticket.as_str().into()));
    }
}

#[tokio::test]
async fn after_three_rounds_it_needs_the_operator() {
    let world = world().await;
    finished(&world, "auto", "a").await;
    ["b@1", "b1@1", "b2@1", "b3@1"].iter().for_each(|commit| make_red(&world, commit));
    let ticket = finished(&world, "auto", "b").await;
    for (from, commit) in [("b", "b1"), ("b1", "b2"), ("b2", "b3")] {
        let worker = resolver(&world, &ticket).await;
        assert_eq!((head(&world, &worker), world.told(&worker, &format!("{from}@1 is red"))), (from.into(), 1));
        claim(&world, &worker, commit).await;
    }
    world.pass(minutes(10)).await;
    assert_eq!((state(&world, &ticket).await, base(&world).line.len()), ("waiting!".into(), 1));
    let notices = heard(&world, "not_landed").await;
    assert!(notices.len() == 1 && notices[0]["note"].as_str().unwrap().contains("3 times"), "{notices:?}");

    order(&world, Land, &ticket).await;
    claim(&world, &resolver(&world, &ticket).await, "b4").await;
    assert_eq!(base(&world).line, ["a@0", "b4@1"]);
}

#[tokio::test]
async fn auto_does_not_land_a_protected_file_that_the_second_worker_has_touched() {
    let (mut world, ticket, worker) = conflict("auto").await;
    world.settings.projects.get_mut("auto").unwrap().protect = vec!["Makefile".into()];
    world.restart().await;
    claim(&world, &worker, "b2").await;
    assert_eq!(state(&world, &ticket).await, "waiting!");
    order(&world, Land, &worker).await;
    assert_eq!(base(&world).line, ["a@0", "b2@1"]);
}

#[tokio::test]
async fn a_worker_that_fails_can_be_reopened() {
    let (world, ticket, worker) = conflict("manual").await;
    world.report(&worker, ReportState::Failed, "Too hard").await.unwrap();
    let again = world.reopen(&session(ROUTER), &worker).await.unwrap();
    claim(&world, &again, "b2").await;
    assert_eq!((state(&world, &ticket).await, heard(&world, "landed").await.len()), ("landed".into(), 2));
}

#[tokio::test]
async fn the_task_for_a_reopened_result_has_its_request_and_no_report() {
    let world = world().await;
    let failed = file(&world, on("auto", "Make b")).await;
    world.report(&failed, ReportState::Failed, "Trust me").await.unwrap();
    let again = world.reopen(&session(ROUTER), &failed).await.unwrap();
    finished(&world, "auto", "a").await;
    base(&world).conflicting.push("b".into());
    claim(&world, &again, "b").await;
    let task = world.brief(&resolver(&world, &again).await)["task"].to_string();
    assert!(task.contains("Make b") && !task.contains("Trust me"), "{task}");
}

#[tokio::test]
async fn the_worker_and_the_result_end_together() {
    let (world, ticket, worker) = conflict("auto").await;
    order(&world, Cancel, &worker).await;
    assert_eq!(state(&world, &ticket).await, "waiting");

    let (world, ticket, worker) = conflict("auto").await;
    order(&world, Discard, &ticket).await;
    assert_eq!(world.state(&worker).await, "cancelled");

    let (world, ticket, worker) = conflict("auto").await;
    base(&world).by_hand.push("b".into());
    move_base(&world, "theirs");
    world.pass(minutes(1)).await;
    assert_eq!([state(&world, &ticket).await, world.state(&worker).await], ["landed", "cancelled"]);
}
