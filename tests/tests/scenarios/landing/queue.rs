//! Turns, crashes, and a base that cannot be moved.

use std::sync::Arc;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::ControlAction::{Discard, Land, Pause, Resume};

use super::*;
use crate::minutes;

#[tokio::test]
async fn results_land_in_the_order_of_the_word_each_on_the_one_before() {
    let world = world().await;
    let mut tickets = Vec::new();
    for commit in ["a", "b", "c"] {
        tickets.push(finished(&world, "manual", commit).await);
    }
    base(&world).is_check_slow = true;
    for at in [2, 0, 1] {
        order(&world, Land, &tickets[at]).await;
        world.pass(minutes(1)).await;
    }
    let queue = world.core.merge_queues().await.unwrap().remove(0).landing;
    let listed: Vec<_> = queue.iter().map(|line| (&*line.title, line.has_turn)).collect();
    // The world starts a slow turn again at each step, and so the later results join its batch.
    assert_eq!(listed, [("Make c", true), ("Make a", true), ("Make b", true)]);

    // A worker's check takes its turn behind the queue's, and gives up its slot.
    let late = finished(&world, "manual", "d").await;
    assert_eq!(world.state(&late).await, "check");
    base(&world).is_check_slow = false;
    world.settle().await;
    assert_eq!(base(&world).line, ["c@0", "a@1", "b@2"]);
    assert_eq!(world.state(&late).await, "done");
}

#[tokio::test]
async fn it_lands_once_if_the_engine_dies_just_after_the_move() {
    let mut world = world().await;
    let ticket = finished(&world, "manual", "a").await;
    world.core.land(&session(ROUTER), &ticket, None).await.unwrap();
    die_after_the_move(&world).await;
    let refused = world.core.discard(&Caller::Operator, &ticket, None).await;
    assert!(matches!(refused, Err(Error::Refused(refusal)) if refusal.reason == Reason::BeingLanded));

    move_base(&world, "and more since");
    world.restart().await;
    assert_eq!(base(&world).line, ["a@0"]);
    assert_eq!(Vec::from_iter(heard(&world, "landed").await.iter().map(|it| it["commit"].clone())), ["a@0"]);
}

#[tokio::test]
async fn unsaved_work_makes_it_wait_and_costs_no_further_check() {
    let world = world().await;
    base(&world).refusal = Some("page has unsaved changes".into());
    let (first, second) = (finished(&world, "auto", "a").await, finished(&world, "auto", "b").await);
    world.pass(minutes(60)).await;
    assert_eq!(
        (state(&world, &first).await, why(&world, &first).await),
        ("landing!".into(), "page has unsaved changes".into())
    );
    assert_eq!(heard(&world, "not_landed").await.len(), 2);
    assert_eq!(checked(&world), ["a", "a@0", "b", "b@0"]);
    order(&world, Discard, &second).await;

    // A commit of the operator's has to be checked with it.
    move_base(&world, "theirs");
    base(&world).refusal = None;
    world.pass(minutes(1)).await;
    assert_eq!([state(&world, &first).await, state(&world, &second).await], ["landed", "discarded"]);
    assert_eq!((checked(&world).len(), base(&world).combined.pop().unwrap().tip), (5, "theirs".into()));
}

#[tokio::test]
async fn a_red_base_troubles_no_worker() {
    let world = world().await;
    let ticket = finished(&world, "manual", "a").await;
    move_base(&world, "broken");
    ["broken", "a@0"].iter().for_each(|commit| make_red(&world, commit));
    order(&world, Land, &ticket).await;
    world.pass(minutes(20)).await;
    assert!(why(&world, &ticket).await.contains("fails on main itself"));
    assert_eq!(state(&world, &ticket).await, "landing!");
    assert_eq!(checked(&world), ["a", "a@0", "a@0", "broken"]);

    world.repositories.red.lock().unwrap().clear();
    move_base(&world, "mended");
    world.pass(minutes(1)).await;
    assert_eq!(state(&world, &ticket).await, "landed");
    assert_eq!(world.core.list(None, 0, 10).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_pause_of_all_work_holds_the_queue_even_in_a_check() {
    let world = world().await;
    base(&world).is_check_slow = true;
    let ticket = finished(&world, "auto", "a").await;
    world.control(&Caller::Operator, Pause, None).await.unwrap();
    base(&world).is_check_slow = false;
    world.pass(minutes(5)).await;
    assert_eq!(state(&world, &ticket).await, "landing");
    world.control(&Caller::Operator, Resume, None).await.unwrap();
    assert_eq!(state(&world, &ticket).await, "landed");
}

#[tokio::test]
async fn hosts_share_one_queue_and_a_lost_one_does_not_hold_it_up() {
    let one = world().await;
    let settings = Settings { host: "two".into(), ..settings() };
    let two = one.beside(Arc::new(one.store.clone()), one.changes.clone(), settings);
    one.core.keep_lease().await.unwrap();
    two.core.keep_lease().await.unwrap();
    let (there, here) = (finished(&two, "manual", "a").await, finished(&one, "manual", "b").await);
    base(&two).is_check_slow = true;
    order(&one, Land, &there).await;
    two.settle().await;
    order(&one, Land, &here).await;
    assert_eq!(state(&one, &here).await, "landing");

    for _ in 0..12 {
        one.pass(one.settings.lease / 4).await;
        one.core.keep_lease().await.unwrap();
    }
    one.settle().await;
    assert_eq!([state(&one, &there).await, state(&one, &here).await], ["landing", "landed"]);
    one.core.forget_host(&"two".into()).await.unwrap();
    one.settle().await;
    assert_eq!(why(&one, &there).await, "Its commits are on host two, which is gone.");
}

#[tokio::test]
async fn a_registry_that_is_away_troubles_no_worker_and_is_not_tried_all_night() {
    for away in [1, 120] {
        let world = world().await;
        finished(&world, "manual", "green").await;
        let ticket = finished(&world, "manual", "a").await;
        // The check of a commit that becomes the base has it remembered as green.
        move_base(&world, "green");
        *world.repositories.is_registry_away.lock().unwrap() = true;
        order(&world, Land, &ticket).await;
        world.pass(minutes(away)).await;
        assert!(checked(&world).len() < 35, "{:?}", checked(&world));
        *world.repositories.is_registry_away.lock().unwrap() = false;
        world.pass(minutes(35)).await;
        assert_eq!(
            (state(&world, &ticket).await, world.core.list(None, 0, 10).await.unwrap().len()),
            ("landed".into(), 2)
        );
    }
}

#[tokio::test]
async fn a_protected_file_that_differs_only_from_the_newest_base_holds_a_result_back() {
    let world = world().await;
    world.repositories.touching.lock().unwrap().push("a@0".into());
    let ticket = finished(&world, "auto", "a").await;
    assert!(why(&world, &ticket).await.contains("protected files (Makefile)"));
    assert_eq!((state(&world, &ticket).await, base(&world).line.len()), ("waiting!".into(), 0));
    order(&world, Land, &ticket).await;
    assert_eq!(state(&world, &ticket).await, "landed");
}
