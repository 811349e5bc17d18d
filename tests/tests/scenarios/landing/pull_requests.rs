//! Landing by merging a pull request.

use concierge_ports::inbound::tools::ControlAction::{Discard, Land};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::forge::Mergeability;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::trigger::{Closure, ClosureOutcome, Event, Nature};
use concierge_ports::store::traits::{TicketQuery, TicketStore};
use concierge_ports::why::Why;
use concierge_tests::{mention, remark};

use super::*;
use crate::minutes;

const PULL: &str = "ops:pull-1";

async fn published() -> (World, TicketId) {
    let world = world().await;
    world.add_source("feed", "forge", &["alice"]).await;
    let ticket = finished(&world, "forge", "a").await;
    (world, ticket)
}

fn rule(world: &World, mergeability: Option<Mergeability>) {
    world.feed.far().mergeability = mergeability;
}

fn merged(world: &World) -> Vec<String> {
    world.feed.far().merges.iter().map(|(_, head)| head.clone()).collect()
}

#[tokio::test]
async fn it_waits_while_the_rules_forbid_it_and_then_merges_the_checked_commit() {
    let (world, ticket) = published().await;
    rule(&world, Some(Mergeability::Forbidden(Why::quote("A review is missing."))));
    order(&world, Land, &ticket).await;
    world.pass(minutes(10)).await;
    assert_eq!([state(&world, &ticket).await, why(&world, &ticket).await], ["landing", "A review is missing."]);
    world.pass(minutes(60)).await;
    assert_eq!((state(&world, &ticket).await, heard(&world, "not_landed").await.len()), ("landing!".into(), 1));
    assert_eq!(checked(&world), ["a"]);

    rule(&world, None);
    world.pass(minutes(5)).await;
    assert_eq!((merged(&world), checked(&world)), (vec!["a".into()], vec!["a".into(), "a@0".into()]));
    assert_eq!((state(&world, &ticket).await, heard(&world, "landed").await.len()), ("landed".into(), 1));
    assert!(base(&world).line.is_empty() && world.feed.far().followed.is_empty());
}

#[tokio::test]
async fn a_branch_that_has_to_have_the_base_gets_the_checked_merge() {
    let (world, ticket) = published().await;
    rule(&world, Some(Mergeability::NeedsBase));
    order(&world, Land, &ticket).await;
    rule(&world, None);
    world.pass(minutes(2)).await;
    assert_eq!((merged(&world), checked(&world)), (vec!["a@0".into()], vec!["a".into(), "a@0".into()]));
}

#[tokio::test]
async fn a_commit_that_somebody_else_has_pushed_is_not_merged() {
    let (world, ticket) = published().await;
    world.repositories.pushed.lock().unwrap().insert(format!("concierge/{ticket}"), "theirs".into());
    order(&world, Land, &ticket).await;
    world.pass(minutes(5)).await;
    assert!(why(&world, &ticket).await.contains("not the commit that was checked") && merged(&world).is_empty());
    assert_eq!(state(&world, &ticket).await, "landing!");
}

/// A queued result, and the Ticket that a review has opened while the forge's rules held the result back.
async fn reviewed_in_the_queue() -> (World, TicketId, TicketId) {
    let (world, first) = published().await;
    rule(&world, Some(Mergeability::Forbidden(Why::quote("A review is missing."))));
    order(&world, Land, &first).await;
    let mut review = Event { nature: Nature::Review, ..remark("r", PULL, "alice", "Darker") };
    review.address["repository"] = "acme/site".into();
    world.feed.far().events.push(review);
    world.pass(minutes(1)).await;
    rule(&world, None);
    world.pass(minutes(2)).await;
    assert_eq!((state(&world, &first).await, merged(&world)), ("being_revised".into(), Vec::new()));
    let second = world.store.tickets(TicketQuery::Open, 1).await.unwrap().remove(0).id;
    (world, first, second)
}

#[tokio::test]
async fn the_word_for_one_commit_is_not_the_word_for_what_a_review_adds() {
    let (world, first, second) = reviewed_in_the_queue().await;
    claim(&world, &second, "b").await;
    world.pass(minutes(2)).await;
    assert_eq!([state(&world, &first).await, state(&world, &second).await], ["revised", "waiting"]);
    assert!(merged(&world).is_empty());
    order(&world, Land, &second).await;
    assert_eq!((state(&world, &first).await, merged(&world)), ("landed".into(), vec!["b".into()]));
}

#[tokio::test]
async fn the_word_still_holds_after_a_review_that_changes_nothing() {
    let (world, first, second) = reviewed_in_the_queue().await;
    claim(&world, &second, "a").await;
    world.pass(minutes(2)).await;
    assert_eq!((state(&world, &first).await, merged(&world)), ("landed".into(), vec!["a".into()]));
}

#[tokio::test]
async fn a_conflict_is_resolved_on_the_same_pull_request() {
    let (world, ticket) = published().await;
    base(&world).conflicting.push("a".into());
    rule(&world, Some(Mergeability::NeedsBase));
    order(&world, Land, &ticket).await;
    rule(&world, None);
    claim(&world, &resolver(&world, &ticket).await, "a2").await;
    assert_eq!((merged(&world), world.feed.far().pull_requests.len()), (vec!["a2".into()], 1));
}

#[tokio::test]
async fn its_end_on_the_forge_is_the_end_of_the_result() {
    for (outcome, expected) in [(ClosureOutcome::Merged, "landed"), (ClosureOutcome::Closed, "discarded")] {
        let (world, ticket) = published().await;
        world.feed.far().closures.push(Closure { thread: PULL.into(), outcome, at: world.clock.now() });
        world.pass(minutes(3)).await;
        assert_eq!(state(&world, &ticket).await, expected);
    }
}

#[tokio::test]
async fn the_operators_own_request_for_changes_withdraws_their_word() {
    let (world, first, second) = reviewed_in_the_queue().await;
    world.route(&session(ROUTER), continues(&first, "Wider too")).await;
    world.settle().await;
    claim(&world, &second, "a").await;
    world.pass(minutes(2)).await;
    assert_eq!((state(&world, &first).await, merged(&world)), ("waiting".into(), Vec::new()));
}

#[tokio::test]
async fn the_forges_own_queue_is_asked_once_for_each_word_of_the_operator() {
    let (world, ticket) = published().await;
    world.feed.far().has_merge_queue = true;
    order(&world, Land, &ticket).await;
    world.pass(minutes(40)).await;
    assert_eq!((state(&world, &ticket).await, merged(&world).len()), ("landing".into(), 1));

    rule(&world, None);
    world.feed.far().dequeued_at = Some(world.clock.now());
    world.pass(minutes(5)).await;
    assert_eq!((state(&world, &ticket).await, merged(&world).len()), ("waiting!".into(), 1));
    assert!(why(&world, &ticket).await.contains("taken out of GitHub's merge queue"));

    order(&world, Land, &ticket).await;
    world.feed.far().closures.push(Closure {
        thread: PULL.into(),
        outcome: ClosureOutcome::Merged,
        at: world.clock.now(),
    });
    world.pass(minutes(3)).await;
    assert_eq!((state(&world, &ticket).await, merged(&world).len()), ("landed".into(), 2));
}

/// A request on an issue of the project's repository.
async fn asked_on_an_issue(world: &World) -> TicketId {
    world.add_source("feed", "forge", &["alice"]).await;
    let mut request = mention("1", "ops:issue", "alice", "Make it blue");
    request.address["repository"] = "acme/site".into();
    world.feed.far().events.push(request);
    world.pass(minutes(2)).await;
    world.store.tickets(TicketQuery::Open, 1).await.unwrap().remove(0).id
}

#[tokio::test]
async fn an_issue_hears_of_the_landing_only_if_the_merge_leaves_it_open() {
    for stays_open in [false, true] {
        let world = world().await;
        world.feed.far().leaves_issues_open = stays_open;
        let ticket = asked_on_an_issue(&world).await;
        claim(&world, &ticket, "a").await;
        order(&world, Land, &ticket).await;
        world.pass(minutes(2)).await;
        assert_eq!(state(&world, &ticket).await, "landed");
        let told = world.feed.far().posted.iter().filter(|it| it.text.contains("has been merged")).count();
        assert_eq!(told, usize::from(stays_open));
    }
}

#[tokio::test]
async fn each_further_inline_comment_gets_one_reaction() {
    let world = world().await;
    world.feed.far().converses = true;
    asked_on_an_issue(&world).await;
    for id in ["2", "3"] {
        let mut comment = mention(id, "ops:issue", "alice", "Darker here");
        comment.address["inline"] = 7.into();
        world.feed.far().events.push(comment);
        world.pass(minutes(2)).await;
    }
    let reacted: Vec<_> = world.feed.far().acknowledged.iter().map(|address| address["message"].clone()).collect();
    assert_eq!(reacted, ["1", "2", "3"]);
}

#[tokio::test]
async fn it_cannot_be_discarded_while_the_forges_own_queue_has_it() {
    let (world, ticket) = published().await;
    world.feed.far().has_merge_queue = true;
    order(&world, Land, &ticket).await;
    world.pass(minutes(70)).await;
    let away = SendFailure::Later { why: Why::quote("away"), retry_after: None };
    for failures in [vec![], vec![("forge".into(), away)]] {
        world.feed.far().failures.extend(failures);
        world.pass(minutes(20)).await;
        let refusal = world.control(&session(ROUTER), Discard, Some(&ticket)).await.unwrap_err().why().english();
        assert!(refusal.contains("out of that queue on GitHub first"), "{refusal}");
    }

    world.feed.far().failures.clear();
    rule(&world, None);
    world.feed.far().dequeued_at = Some(world.clock.now());
    world.pass(minutes(10)).await;
    order(&world, Discard, &ticket).await;
    assert_eq!(state(&world, &ticket).await, "discarded");
}
