//! What goes once a result has landed, and what stays.

use std::time::Duration;

use concierge_ports::inbound::tools::ControlAction::{Cancel, Discard, Land};
use concierge_ports::outbound::sessions::{Presence, TurnEnding};
use concierge_ports::records::checkout::Stage;

use super::*;

/// Which of the Ticket's clone, branch and Session are left.
fn left(world: &World, ticket: &TicketId) -> String {
    let parts = [
        ("clone", world.repositories.trees.lock().unwrap().contains_key(ticket)),
        ("branch", !world.repositories.cleaned.lock().unwrap().contains_key(ticket)),
        ("session", world.worker(ticket, |session| session.presence != Presence::Gone)),
    ];
    Vec::from_iter(parts.into_iter().filter(|(_, is_left)| *is_left).map(|(name, _)| name)).join(" ")
}

const ALL: &str = "clone branch session";

async fn wait(world: &World) {
    world.pass(Duration::from_secs(10)).await;
}

#[tokio::test]
async fn every_revision_goes_once_the_result_has_landed_and_its_diff_stays() {
    let world = world().await;
    let first = finished(&world, "manual", "a").await;
    let second = file(&world, continues(&first, "Darker")).await;
    claim(&world, &second, "a2").await;
    let discarded = finished(&world, "manual", "b").await;
    order(&world, Discard, &discarded).await;
    wait(&world).await;
    assert_eq!([left(&world, &first), left(&world, &second)], [ALL; 2]);

    order(&world, Land, &second).await;
    wait(&world).await;
    assert_eq!([&first, &second, &discarded].map(|ticket| left(&world, ticket)), ["", "", ALL]);
    assert!(world.repositories.cleaned.lock().unwrap().values().all(|work| work.kept.is_none()));
    assert!(world.read(&session(ROUTER), &format!("diff:{second}")).await.unwrap().contains("a2"));
}

#[tokio::test]
async fn what_is_built_on_goes_only_when_the_later_work_is_decided() {
    for decision in [Land, Discard] {
        let world = world().await;
        let (first, second) = stack(&world).await;
        order(&world, Land, &first).await;
        wait(&world).await;
        assert_eq!(left(&world, &first), ALL);
        order(&world, decision, &second).await;
        wait(&world).await;
        assert_eq!(left(&world, &first), "");
    }
}

#[tokio::test]
async fn work_that_inherits_a_removed_start_begins_at_the_base() {
    let world = world().await;
    let first = finished(&world, "manual", "a").await;
    *world.repositories.slow.lock().unwrap() = Some(Stage::Clone);
    let second = file(&world, after(&first)).await;
    order(&world, Cancel, &second).await;
    *world.repositories.slow.lock().unwrap() = None;
    order(&world, Land, &first).await;
    wait(&world).await;
    assert_eq!(left(&world, &first), "");

    let again = world.reopen(&session(ROUTER), &second).await.unwrap();
    wait(&world).await;
    assert_eq!((world.state(&again).await, head(&world, &again)), ("running".into(), "base".into()));
}

#[tokio::test]
async fn a_session_in_which_the_operator_works_keeps_its_clone_across_a_restart() {
    let mut world = world().await;
    let ticket = finished(&world, "manual", "a").await;
    world.worker(&ticket, |session| session.step());
    order(&world, Land, &ticket).await;
    wait(&world).await;
    assert_eq!(left(&world, &ticket), ALL);
    world.worker(&ticket, |session| session.end_turn(TurnEnding::Completed));
    world.restart().await;
    wait(&world).await;
    assert_eq!(left(&world, &ticket), "");
}

#[tokio::test]
async fn with_the_key_off_all_stays_until_gc() {
    let world = World::with(Settings { clean_up: false, ..settings() }).await;
    let landed = finished(&world, "auto", "a").await;
    let waiting = finished(&world, "manual", "b").await;
    wait(&world).await;
    let shown = world.core.collect_traces(Duration::ZERO, false).await.unwrap();
    assert_eq!((shown.branches.len(), shown.sessions, left(&world, &landed)), (1, 1, ALL.into()));

    assert_eq!(world.core.collect_traces(Duration::ZERO, true).await.unwrap(), shown);
    wait(&world).await;
    assert_eq!([left(&world, &landed), left(&world, &waiting)], ["clone", ALL]);
    assert_eq!(world.core.collect_traces(Duration::ZERO, false).await.unwrap().sessions, 0);
}
