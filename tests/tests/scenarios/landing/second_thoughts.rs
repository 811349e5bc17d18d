//! An operator who changes their mind before a result has landed.

use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::ControlAction::{Cancel, Discard, Land};
use concierge_ports::outbound::forge::Mergeability;
use concierge_ports::records::checkout::Stage;
use concierge_tests::worker;

use super::*;
use crate::minutes;

#[tokio::test]
async fn words_typed_during_the_check_or_the_push_give_the_work_back_to_its_worker() {
    for (project, stage) in [("auto", Stage::Check), ("forge", Stage::Push)] {
        let world = world().await;
        world.add_source("feed", "forge", &["alice"]).await;
        let ticket = file(&world, on(project, "Tidy up")).await;
        *world.repositories.slow.lock().unwrap() = Some(stage);
        claim(&world, &ticket, "a").await;
        world.core.operator_typed(&worker(&ticket), "1", "Stop, keep a.txt").await.unwrap();
        *world.repositories.slow.lock().unwrap() = None;
        world.pass(minutes(1)).await;
        assert_eq!([world.state(&ticket).await, state(&world, &ticket).await], ["running", "none"], "{stage}");
        claim(&world, &ticket, "b").await;
        assert_eq!(world.ticket(&ticket).await.state.landing.unwrap().offer.commit, "b");
    }
}

#[tokio::test]
async fn words_typed_during_the_queues_check_hold_the_result_back() {
    let world = world().await;
    base(&world).is_check_slow = true;
    let ticket = finished(&world, "auto", "a").await;
    world.core.operator_typed(&worker(&ticket), "1", "Stop, keep a.txt").await.unwrap();
    base(&world).is_check_slow = false;
    world.pass(minutes(5)).await;
    assert_eq!((state(&world, &ticket).await, heard(&world, "not_landed").await.len()), ("waiting!".into(), 1));
}

#[tokio::test]
async fn an_open_ticket_that_is_discarded_does_not_land() {
    for (orders, expected) in
        [(&[Discard][..], "discarded"), (&[Land, Discard], "discarded"), (&[Discard, Land], "landed")]
    {
        let world = world().await;
        let ticket = file(&world, on("auto", "Paint")).await;
        for action in orders {
            order(&world, *action, &ticket).await;
        }
        claim(&world, &ticket, "a").await;
        assert_eq!(state(&world, &ticket).await, expected);
        assert_eq!(base(&world).line.len(), usize::from(expected == "landed"));
    }
}

#[tokio::test]
async fn nor_does_it_land_with_the_work_that_carries_it_on() {
    for is_reopened in [true, false] {
        let world = world().await;
        let first = file(&world, on("auto", "Paint")).await;
        order(&world, Discard, &first).await;
        world.repositories.commit(&first, "a");
        world.report(&first, ReportState::Failed, "No paint").await.unwrap();
        let second = match is_reopened {
            true => world.reopen(&session(ROUTER), &first).await.unwrap(),
            false => file(&world, Ask { continues: Some(first), ..on("auto", "Go on") }).await,
        };
        claim(&world, &second, "b").await;
        assert_eq!(state(&world, &second).await, if is_reopened { "discarded" } else { "waiting!" });
        assert!(base(&world).line.is_empty());
    }
}

#[tokio::test]
async fn cancelling_takes_a_result_out_of_the_queue() {
    let world = world().await;
    base(&world).is_check_slow = true;
    let ticket = finished(&world, "auto", "a").await;
    order(&world, Cancel, &ticket).await;
    base(&world).is_check_slow = false;
    world.pass(minutes(5)).await;
    assert_eq!((state(&world, &ticket).await, base(&world).line.len()), ("discarded".into(), 0));
}

#[tokio::test]
async fn what_nothing_has_judged_lands_only_on_the_operators_word() {
    let world = world().await;
    let ticket = finished(&world, "unchecked", "a").await;
    assert_eq!((state(&world, &ticket).await, base(&world).line.len()), ("waiting!".into(), 0));
    assert!(why(&world, &ticket).await.contains("unchecked"));
    assert!(heard(&world, "worker_report").await[0]["check"].as_str().unwrap().contains("unchecked"));
    order(&world, Land, &ticket).await;
    assert_eq!(heard(&world, "landed").await[0]["summary"], "It has landed on main. It is unchecked.");

    // Their word may come first, and it holds for the worker who resolves a conflict.
    let ticket = file(&world, on("unchecked", "Paint")).await;
    order(&world, Land, &ticket).await;
    base(&world).conflicting.push("b".into());
    claim(&world, &ticket, "b").await;
    claim(&world, &resolver(&world, &ticket).await, "b2").await;
    assert_eq!(state(&world, &ticket).await, "landed");
}

fn drop_from_base(world: &World, commit: &str) {
    base(world).dropped.push(commit.into());
    move_base(world, "amended");
}

#[tokio::test]
async fn a_result_counts_from_each_commit_at_which_its_base_was_seen() {
    let world = world().await;
    let ticket = file(&world, on("manual", "Paint")).await;
    move_base(&world, "pulled");
    claim(&world, &ticket, "a").await;
    ["base", "pulled"].into_iter().for_each(|commit| drop_from_base(&world, commit));
    order(&world, Land, &ticket).await;
    assert_eq!(base(&world).combined[0].dropped, ["base", "pulled"]);
}

#[tokio::test]
async fn a_branch_with_dropped_commits_is_neither_pushed_nor_merged() {
    let world = world().await;
    world.add_source("feed", "forge", &["alice"]).await;
    let opened = finished(&world, "forge", "a").await;
    let [willing, disconnected_sources] =
        [file(&world, on("forge", "Paint")).await, file(&world, on("forge", "Mow")).await];
    drop_from_base(&world, "base");
    order(&world, Land, &opened).await;
    assert_eq!(state(&world, &opened).await, "waiting!");
    assert!(why(&world, &opened).await.contains("would bring back base") && world.feed.far().merges.is_empty());

    claim(&world, &willing, "b").await;
    assert_eq!(
        world.told(&willing, "git rebase --onto amended $(git commit-tree -m Base -p amended -p base amended:)"),
        1
    );
    claim(&world, &willing, "b-rebased").await;
    for _ in 0..4 {
        claim(&world, &disconnected_sources, "c").await;
    }
    assert_eq!([world.state(&willing).await, world.state(&disconnected_sources).await], ["done", "failed"]);
    let mut pushed = Vec::from_iter(world.repositories.pushed.lock().unwrap().values().cloned());
    pushed.sort();
    assert_eq!(pushed, ["a", "b-rebased"]);
}

#[tokio::test]
async fn no_report_stops_a_worker_for_whom_typed_words_wait() {
    let world = world().await;
    let ticket = world.file("Mow").await;
    world.worker(&ticket, |session| session.has_typed_message = true);
    for state in [ReportState::Done, ReportState::Failed, ReportState::Blocked] {
        assert!(world.report(&ticket, state, "Mown").await.unwrap_err().to_string().contains("has typed a message"));
    }
    assert_eq!(world.state(&ticket).await, "running");
}

#[tokio::test]
async fn a_result_that_is_discarded_while_a_later_one_is_in_the_queue_does_not_land_with_that() {
    let world = world().await;
    let (first, second) = stack(&world).await;
    base(&world).is_check_slow = true;
    order(&world, Land, &second).await;
    world.pass(minutes(1)).await;
    order(&world, Discard, &first).await;
    base(&world).is_check_slow = false;
    world.pass(minutes(5)).await;
    assert_eq!([state(&world, &first).await, state(&world, &second).await], ["discarded", "waiting!"]);
    order(&world, Land, &second).await;
    assert_eq!(state(&world, &first).await, "landed");
}

#[tokio::test]
async fn discarded_work_does_not_reach_a_pull_request_that_is_open() {
    let world = world().await;
    world.add_source("feed", "forge", &["alice"]).await;
    let first = finished(&world, "forge", "a").await;
    let second = file(&world, Ask { continues: Some(first.clone()), ..on("forge", "Go on") }).await;
    assert!(order(&world, Discard, &second).await.contains("is cancelled"));
    order(&world, Land, &first).await;
    assert_eq!([world.state(&second).await, state(&world, &first).await], ["cancelled", "landed"]);
}

#[tokio::test]
async fn a_commit_that_the_queue_has_merged_into_a_pull_request_can_be_dropped_too() {
    let world = world().await;
    world.add_source("feed", "forge", &["alice"]).await;
    let ticket = finished(&world, "forge", "a").await;
    move_base(&world, "leak");
    world.feed.far().mergeability = Some(Mergeability::NeedsBase);
    order(&world, Land, &ticket).await;
    drop_from_base(&world, "leak");
    world.feed.far().mergeability = None;
    world.pass(minutes(5)).await;
    assert!(why(&world, &ticket).await.contains("would bring back leak") && world.feed.far().merges.is_empty());
}

#[tokio::test]
async fn a_red_base_that_is_mended_by_dropping_its_commit_costs_the_worker_no_try() {
    let world = world().await;
    ["base", "a"].into_iter().for_each(|commit| make_red(&world, commit));
    let ticket = finished(&world, "manual", "a").await;
    claim(&world, &ticket, "a").await;
    drop_from_base(&world, "base");
    world.pass(minutes(5)).await;
    assert_eq!((world.state(&ticket).await, world.told(&ticket, "git rebase --onto amended")), ("running".into(), 1));
    claim(&world, &ticket, "a-rebased").await;
    let ticket = world.ticket(&ticket).await;
    assert_eq!((ticket.status().to_string(), ticket.state.checkout.unwrap().rejections), ("done".into(), 0));
}
