//! The operator's `revert`.

use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::ControlAction::{Discard, Land, Revert};
use concierge_ports::inbound::tools::{Control, Tools};
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::why::Why;
use concierge_tests::{unattended, worker};

use super::*;
use crate::{minutes, reason};

const REASON: &str = "It breaks the checkout";

/// Returns the Ticket that reverts the result.
async fn revert(world: &World, ticket: &TicketId) -> TicketId {
    let ticket_id = Some(ticket.clone());
    let control = Control {
        action: Revert,
        ticket_id,
        reason: Some(REASON.into()),
        commit: None,
        onto: None,
        revision: None,
        drop: Vec::new(),
        number: None,
    };
    let controlled = world.core.control(&session(ROUTER), control).await.unwrap();
    world.settle().await;
    controlled.ticket.unwrap().id
}

/// The result `a`, which has landed.
async fn landed() -> (World, TicketId) {
    let world = world().await;
    let ticket = finished(&world, "auto", "a").await;
    (world, ticket)
}

/// The result `a`, whose pull request was merged.
async fn merged() -> (World, TicketId) {
    let world = world().await;
    world.add_source("feed", "forge", &["alice"]).await;
    let ticket = finished(&world, "forge", "a").await;
    order(&world, Land, &ticket).await;
    (world, ticket)
}

fn merges(world: &World) -> Vec<String> {
    world.feed.far().merges.iter().map(|(_, head)| head.clone()).collect()
}

#[tokio::test]
async fn it_is_checked_in_the_queue_and_needs_no_model_no_slot_and_no_budget() {
    for (spent, of_other) in [(1, "running"), (2000, "budget")] {
        let world = World::with(Settings { concurrency: 1, daily_token_budget: 1000, ..settings() }).await;
        let ticket = finished(&world, "manual", "a").await;
        order(&world, Land, &ticket).await;
        let other = world.file("Sweep").await;
        let tokens = Tokens { input: spent, ..Tokens::default() };
        world.core.may_call_model(&worker(&other), tokens, None, 0).await.unwrap();
        world.settle().await;

        let reverting = revert(&world, &ticket).await;
        assert_eq!(base(&world).line, ["a@0", "revert-a@1"]);
        assert_eq!(checked(&world), ["a", "a@0", "revert-a@1"]);
        assert_eq!([state(&world, &ticket).await, state(&world, &reverting).await], ["reverted", "landed"]);
        assert_eq!(
            why(&world, &ticket).await,
            format!("It was reverted by {reverting}. The operator's reason: {REASON}")
        );
        assert_eq!(world.ticket(&reverting).await.rounds, 0);
        assert_eq!(world.state(&other).await, of_other);
    }
}

#[tokio::test]
async fn only_the_operator_reverts_and_only_what_has_landed() {
    let (world, ticket) = landed().await;
    let waiting = finished(&world, "manual", "b").await;
    assert_eq!(reason(world.control(&unattended(ROUTER), Revert, Some(&ticket)).await), Reason::OperatorNeeded);
    assert_eq!(reason(world.control(&session(ROUTER), Revert, Some(&waiting)).await), Reason::NotLanded);
    assert_eq!(base(&world).line, ["a@0"]);
}

#[tokio::test]
async fn twice_is_once_also_across_a_restart() {
    let (mut world, ticket) = landed().await;
    *world.repositories.slow.lock().unwrap() = Some(Stage::Revert);
    base(&world).is_check_slow = true;
    let first = revert(&world, &ticket).await;
    world.restart().await;
    assert_eq!(revert(&world, &ticket).await, first);
    *world.repositories.slow.lock().unwrap() = None;
    world.settle().await;
    assert_eq!(revert(&world, &ticket).await, first);

    base(&world).is_check_slow = false;
    world.pass(minutes(5)).await;
    for action in [Revert, Land, Discard] {
        assert_eq!(reason(world.control(&session(ROUTER), action, Some(&ticket)).await), Reason::Reverted);
    }
    assert_eq!(base(&world).line, ["a@0", "revert-a@1"]);
    assert!(heard(&world, "reverted").await.is_empty(), "our own revert is not taken for one by hand");
}

#[tokio::test]
async fn on_a_project_with_pull_requests_it_is_one() {
    let (world, ticket) = merged().await;
    revert(&world, &ticket).await;
    assert_eq!(state(&world, &ticket).await, "reverted");
    assert_eq!(merges(&world), ["a", "revert-a"]);
    assert!(world.feed.far().pull_request_titles[1].starts_with("Revert: Make a"));
    assert!(world.feed.far().pull_request_bodies[1].contains(REASON));
}

#[tokio::test]
async fn a_conflict_goes_to_a_worker_who_may_take_the_results_tests_back_too() {
    let world = world().await;
    add_true_test(&world, "a");
    let ticket = finished(&world, "auto", "a").await;
    base(&world).entangled.push("a".into());
    let reverting = revert(&world, &ticket).await;
    assert_eq!([world.state(&reverting).await, state(&world, &ticket).await], ["running", "landed"]);
    assert_eq!([world.told(&reverting, REASON), world.told(&reverting, "are in the way")], [1, 1]);

    world.repositories.edit("back", &[("page", Edit::Modified), ("tests/new.py", Edit::Deleted)]);
    make_red(&world, "back~base");
    claim(&world, &reverting, "back").await;
    assert_eq!(state(&world, &ticket).await, "reverted");
    assert_eq!(base(&world).line, ["a@0", "back@1"]);
}

#[tokio::test]
async fn a_failing_check_goes_to_a_worker_who_starts_from_the_engines_commit() {
    let (world, ticket) = landed().await;
    base(&world).breaking.push("revert-a".into());
    let mender = resolver(&world, &revert(&world, &ticket).await).await;
    assert_eq!([state(&world, &ticket).await, head(&world, &mender)], ["landed", "revert-a"]);

    claim(&world, &mender, "back").await;
    assert_eq!(state(&world, &ticket).await, "reverted");
    assert_eq!(base(&world).line, ["a@0", "back@1"]);
}

#[tokio::test]
async fn a_declined_push_goes_to_a_worker_who_starts_from_the_engines_commit() {
    let (world, ticket) = merged().await;
    *world.repositories.push_error.lock().unwrap() = Some(RepositoryError::Declined(Why::quote("Name an issue")));
    let reverting = revert(&world, &ticket).await;
    assert_eq!((head(&world, &reverting), world.told(&reverting, "Name an issue")), ("revert-a".into(), 1));

    *world.repositories.push_error.lock().unwrap() = None;
    claim(&world, &reverting, "back").await;
    assert_eq!(state(&world, &ticket).await, "reverted");
    assert_eq!(merges(&world), ["a", "back"]);
}

#[tokio::test]
async fn it_names_the_landed_results_that_were_built_on_it() {
    let world = world().await;
    let (first, second) = stack(&world).await;
    order(&world, Land, &second).await;
    let unrelated = finished(&world, "auto", "c").await;

    let message = order(&world, Revert, &first).await;
    assert!(message.contains(second.as_str()) && !message.contains(unrelated.as_str()), "{message}");
    let whole = world.core.detail(&first).await.unwrap().whole_result.unwrap();
    assert_eq!(Vec::from_iter(whole.built_on_it.iter().map(|later| &later.id)), [&second]);
    assert_eq!(state(&world, &second).await, "landed");
}

#[tokio::test]
async fn work_that_builds_on_it_needs_a_new_word() {
    let world = world().await;
    let first = finished(&world, "manual", "a").await;
    let second = file(&world, after(&first)).await;
    order(&world, Land, &first).await;
    order(&world, Land, &second).await;
    revert(&world, &first).await;
    claim(&world, &second, "b").await;
    assert_eq!(state(&world, &second).await, "waiting!");
    assert_eq!(why(&world, &second).await, format!("It builds on {first}, which was reverted."));

    order(&world, Land, &second).await;
    assert_eq!([state(&world, &first).await, state(&world, &second).await], ["reverted", "landed"]);
}

#[tokio::test]
async fn the_same_work_lands_again_after_a_reopening_and_frees_what_came_after_it() {
    let (world, ticket) = landed().await;
    revert(&world, &ticket).await;
    let later = file(&world, after(&ticket)).await;
    assert_eq!(world.state(&later).await, "dependency");
    assert!(heard(&world, "dependency_failed").await[0]["note"].as_str().unwrap().contains("which is reverted"));
    assert_eq!(reason(world.reopen(&unattended(ROUTER), &ticket).await), Reason::OperatorNeeded);

    let again = world.reopen(&session(ROUTER), &ticket).await.unwrap();
    assert!(world.ticket(&again).await.leads.iter().any(|lead| lead.contains(REASON)));
    assert_eq!(head(&world, &again), "base");
    claim(&world, &again, "a").await;
    assert_eq!(world.state(&later).await, "running");
    world.pass(minutes(1)).await;
    assert_eq!([state(&world, &ticket).await, state(&world, &again).await], ["reverted", "landed"]);
    assert_eq!(base(&world).line, ["a@0", "revert-a@1", "a@2"]);
}

#[tokio::test]
async fn any_revision_stands_for_the_whole_result() {
    let world = world().await;
    let first = finished(&world, "manual", "a").await;
    let second = file(&world, continues(&first, "Darker")).await;
    claim(&world, &second, "a2").await;
    order(&world, Land, &second).await;

    revert(&world, &first).await;
    assert_eq!([state(&world, &first).await, state(&world, &second).await], ["reverted"; 2]);
    assert_eq!(base(&world).line, ["a2@0", "revert-a2@1"]);

    let again = world.reopen(&session(ROUTER), &first).await.unwrap();
    let task = world.brief(&again)["task"].to_string();
    assert!(["Make a", "Darker", REASON].iter().all(|words| task.contains(words)), "{task}");
    assert_eq!(world.reopen(&session(ROUTER), &second).await.unwrap(), again);
}

#[tokio::test]
async fn a_revert_of_a_revert_brings_the_result_back() {
    let (world, ticket) = landed().await;
    let first = revert(&world, &ticket).await;
    revert(&world, &first).await;
    world.pass(minutes(5)).await;
    assert_eq!([state(&world, &ticket).await, state(&world, &first).await], ["landed", "reverted"]);

    assert_ne!(revert(&world, &ticket).await, first);
    assert_eq!(state(&world, &ticket).await, "reverted");
}

#[tokio::test]
async fn a_third_revert_in_a_row_takes_the_result_off_again() {
    let (world, ticket) = landed().await;
    let first = revert(&world, &ticket).await;
    let second = revert(&world, &first).await;
    revert(&world, &second).await;
    let states = [state(&world, &ticket).await, state(&world, &first).await, state(&world, &second).await];
    assert_eq!(states, ["reverted", "landed", "reverted"]);
}

#[tokio::test]
async fn a_discarded_revert_leaves_the_result_landed_and_a_later_one_is_new() {
    let (world, ticket) = landed().await;
    base(&world).is_check_slow = true;
    let first = revert(&world, &ticket).await;
    order(&world, Discard, &first).await;
    base(&world).is_check_slow = false;
    world.pass(minutes(1)).await;
    assert_eq!([state(&world, &ticket).await, state(&world, &first).await], ["landed", "discarded"]);
    assert_eq!(base(&world).line, ["a@0"]);

    assert_ne!(revert(&world, &ticket).await, first);
    assert_eq!(base(&world).line, ["a@0", "revert-a@1"]);
}

#[tokio::test]
async fn a_change_that_is_gone_already_is_not_reverted_again() {
    let (world, ticket) = landed().await;
    world.repositories.revert_by_hand("a");
    let reverting = revert(&world, &ticket).await;
    world.pass(minutes(1)).await;
    assert_eq!([world.state(&reverting).await, state(&world, &ticket).await], ["done", "reverted"]);
    assert_eq!(base(&world).line, ["a@0"]);
}

#[tokio::test]
async fn a_failed_revert_cannot_be_continued() {
    let (world, ticket) = landed().await;
    base(&world).entangled.push("a".into());
    let reverting = revert(&world, &ticket).await;
    world.report(&reverting, ReportState::Failed, "Too tangled").await.unwrap();
    let asked = world.core.ask(&session(ROUTER), continues(&reverting, "Try again")).await;
    assert!(matches!(asked, Err(Error::Invalid(why)) if why.english().contains("Reopen it instead")));
}
