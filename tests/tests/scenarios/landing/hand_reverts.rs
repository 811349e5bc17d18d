//! Results that the operator takes off the base with git.

use concierge_ports::inbound::tools::ControlAction::Land;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::landings::Undoing;
use concierge_ports::records::trigger::{Closure, ClosureOutcome};

use super::*;
use crate::minutes;

#[tokio::test]
async fn a_revert_and_a_reset_are_each_noticed_and_told_once() {
    let reverted = Undoing::Reverted { commit: "by-hand".into(), subject: "Undo it".into() };
    for (undoing, expected) in [
        (reverted, "It was reverted by the commit by-hand: Undo it"),
        (Undoing::Dropped, "It was taken off main when that was rewritten."),
    ] {
        let mut world = world().await;
        let kept = finished(&world, "auto", "a").await;
        let ticket = finished(&world, "auto", "b").await;
        world.repositories.take_off("b", undoing);
        world.pass(minutes(1)).await;
        assert_eq!([state(&world, &kept).await, state(&world, &ticket).await], ["landed", "reverted"]);
        assert_eq!(why(&world, &ticket).await, expected);

        move_base(&world, "later");
        world.restart().await;
        world.pass(minutes(2)).await;
        assert_eq!(heard(&world, "reverted").await.len(), 1);
    }
}

#[tokio::test]
async fn an_amend_that_keeps_the_change_is_no_revert() {
    let world = world().await;
    let ticket = finished(&world, "auto", "a").await;
    base(&world).line.clear();
    move_base(&world, "amended");
    world.pass(minutes(5)).await;
    assert_eq!(state(&world, &ticket).await, "landed");
    assert!(heard(&world, "reverted").await.is_empty());
}

#[tokio::test]
async fn a_late_one_is_noticed_within_half_an_hour() {
    let world = world().await;
    let ticket = finished(&world, "auto", "a").await;
    world.clock.set(world.clock.now() + minutes(7 * 24 * 60));
    world.settle().await;
    world.repositories.revert_by_hand("a");
    world.pass(minutes(30)).await;
    assert_eq!(state(&world, &ticket).await, "reverted");
}

#[tokio::test]
async fn a_queued_result_that_builds_on_it_leaves_the_queue() {
    let world = world().await;
    let (first, second) = stack(&world).await;
    order(&world, Land, &first).await;
    base(&world).is_check_slow = true;
    order(&world, Land, &second).await;
    world.repositories.revert_by_hand("a");
    world.pass(minutes(1)).await;

    base(&world).is_check_slow = false;
    world.settle().await;
    assert_eq!(state(&world, &second).await, "waiting!");
    assert_eq!(base(&world).line, ["a@0"]);
}

#[tokio::test]
async fn it_is_noticed_even_if_the_base_was_looked_at_before_the_landing_was_known() {
    let world = world().await;
    world.add_source("feed", "forge", &["alice"]).await;
    order(&world, Land, &finished(&world, "forge", "a").await).await;
    let ticket = finished(&world, "forge", "b").await;
    world.repositories.revert_by_hand("b");
    world.pass(minutes(1)).await;

    let merge = Closure { thread: "ops:pull-2".into(), outcome: ClosureOutcome::Merged, at: world.clock.now() };
    world.feed.far().closures.push(merge);
    world.pass(minutes(5)).await;
    assert_eq!(state(&world, &ticket).await, "reverted");
}
