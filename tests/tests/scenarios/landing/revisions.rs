//! A result that is sent back for changes. Only its newest revision can land.

use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::ControlAction::{Cancel, Discard, Dismiss, Land};
use concierge_ports::inbound::tools::Tools;
use concierge_ports::inbound::views::answers::Routed;
use concierge_tests::unattended;

use super::*;
use crate::{minutes, reason};

/// The result `a`, and the Ticket that is to revise it. On `auto` the result was in the queue's check by then.
async fn sent_back(project: &str) -> (World, TicketId, TicketId) {
    let world = world().await;
    base(&world).is_check_slow = true;
    let first = finished(&world, project, "a").await;
    let reviser = file(&world, continues(&first, "Darker")).await;
    base(&world).is_check_slow = false;
    world.pass(minutes(1)).await;
    assert_eq!((state(&world, &first).await, base(&world).line.len()), ("being_revised".into(), 0));
    (world, first, reviser)
}

async fn fail(world: &World, ticket: &TicketId) {
    world.report(ticket, ReportState::Failed, "No paint").await.unwrap();
}

#[tokio::test]
async fn land_on_a_result_that_was_sent_back_means_its_next_revision() {
    let (world, first, reviser) = sent_back("manual").await;
    assert!(order(&world, Land, &first).await.contains(&format!("being revised by {reviser}")));
    assert!(base(&world).line.is_empty());
    claim(&world, &reviser, "a2").await;
    assert_eq!(base(&world).line, ["a2@0"]);
    assert_eq!([state(&world, &first).await, state(&world, &reviser).await], ["landed"; 2]);
    assert_eq!(heard(&world, "landed").await.len(), 1);
}

#[tokio::test]
async fn a_queued_result_leaves_the_queue_for_its_revision() {
    let (world, _, reviser) = sent_back("auto").await;
    claim(&world, &reviser, "a2").await;
    assert_eq!(base(&world).line, ["a2@0"]);
}

#[tokio::test]
async fn an_order_on_an_older_ticket_is_about_the_newest_revision() {
    let (world, first, reviser) = sent_back("manual").await;
    claim(&world, &reviser, "a2").await;
    assert_eq!([state(&world, &first).await, state(&world, &reviser).await], ["revised", "waiting"]);
    order(&world, Discard, &first).await;
    assert_eq!([state(&world, &first).await, state(&world, &reviser).await], ["revised", "discarded"]);
    order(&world, Land, &first).await;
    assert_eq!(base(&world).line, ["a2@0"]);
}

#[tokio::test]
async fn a_result_that_is_undone_never_lands() {
    let (world, first, reviser) = sent_back("auto").await;
    claim(&world, &reviser, "undone").await;
    assert_eq!([state(&world, &first).await, state(&world, &reviser).await], ["revised", "discarded"]);
    assert_eq!(reason(world.control(&session(ROUTER), Land, Some(&first)).await), Reason::NoResult);
    assert!(base(&world).line.is_empty());
}

#[tokio::test]
async fn comments_on_the_first_ticket_make_one_line_of_revisions() {
    let (world, first, second) = sent_back("manual").await;
    let routed = world.route(&session(ROUTER), continues(&first, "Wider too")).await;
    assert!(matches!(&routed, Routed::Thread { ticket_id, .. } if *ticket_id == second), "{routed:?}");
    assert_eq!(world.told(&second, "Wider too"), 1);
    claim(&world, &second, "a2").await;

    let third = file(&world, continues(&first, "Now taller")).await;
    assert_eq!(head(&world, &third), "a2");
    claim(&world, &third, "a3").await;
    let landing = world.ticket(&third).await.state.landing.unwrap();
    assert_eq!(Vec::from_iter(landing.revisions().map(|revision| revision.commit.as_str())), ["a", "a2", "a3"]);
}

#[tokio::test]
async fn the_result_waits_for_a_failed_reviser_to_be_reopened() {
    let (world, first, reviser) = sent_back("auto").await;
    fail(&world, &reviser).await;
    assert_eq!(reason(world.control(&session(ROUTER), Land, Some(&first)).await), Reason::BeingRevised);
    let again = world.reopen(&unattended(ROUTER), &reviser).await.unwrap();
    assert_eq!(state(&world, &first).await, "being_revised");
    claim(&world, &again, "a2").await;
    assert_eq!(base(&world).line, ["a2@0"]);
    assert_eq!(state(&world, &first).await, "landed");
}

#[tokio::test]
async fn a_revision_that_is_given_up_leaves_the_result_to_the_operator() {
    for action in [Cancel, Dismiss] {
        let (world, first, reviser) = sent_back("auto").await;
        if action == Dismiss {
            fail(&world, &reviser).await;
        }
        order(&world, action, &reviser).await;
        assert_eq!((state(&world, &first).await, base(&world).line.len()), ("waiting".into(), 0));
        assert!(why(&world, &first).await.contains("did not finish"));
        order(&world, Land, &reviser).await;
        assert_eq!(base(&world).line, ["a@0"]);
    }
}

#[tokio::test]
async fn a_reviser_that_makes_no_commit_leaves_the_result_to_the_operator() {
    for (project, expected) in [("manual", "waiting"), ("auto", "waiting!")] {
        let (world, first, reviser) = sent_back(project).await;
        claim(&world, &reviser, "a").await;
        assert_eq!((state(&world, &first).await, base(&world).line.len()), (expected.into(), 0));
        assert!(why(&world, &first).await.contains("made no commit"));
    }
}

#[tokio::test]
async fn a_router_alone_may_send_back_a_waiting_result_but_no_queued_one() {
    let (world, alone) = (world().await, unattended(ROUTER));
    let first = finished(&world, "manual", "a").await;
    let reviser = world.open(&alone, continues(&first, "Darker")).await;
    assert_eq!(state(&world, &first).await, "being_revised");
    fail(&world, &reviser).await;
    order(&world, Dismiss, &reviser).await;

    base(&world).is_check_slow = true;
    order(&world, Land, &first).await;
    assert_eq!(reason(world.core.ask(&alone, continues(&first, "Wider")).await), Reason::OperatorNeeded);
    assert_eq!(reason(world.reopen(&alone, &reviser).await), Reason::OperatorNeeded);
    assert_eq!(state(&world, &first).await, "landing");
}

#[tokio::test]
async fn later_work_lands_on_the_newest_revision_of_what_it_builds_on() {
    let world = world().await;
    let (first, second) = stack(&world).await;
    let reviser = file(&world, continues(&first, "Darker")).await;
    assert!(order(&world, Land, &second).await.contains("which is being revised"));
    claim(&world, &reviser, "a2").await;
    assert_eq!((state(&world, &second).await, base(&world).line.len()), ("landing!".into(), 0));
    assert_eq!(heard(&world, "not_landed").await.len(), 1, "the operator hears that the revision needs their word");

    assert!(order(&world, Land, &second).await.contains(&format!("It brings along {reviser}.")));
    assert_eq!(base(&world).line, ["a2@0", "b@1"]);
    assert_eq!(base(&world).combined[1].landed, ["a"], "the revision that was sent back is left out");
}

#[tokio::test]
async fn work_that_has_not_started_waits_for_the_revision_and_starts_from_it() {
    let (world, first, reviser) = sent_back("manual").await;
    let later = file(&world, after(&first)).await;
    assert_eq!(world.state(&later).await, "dependency");
    claim(&world, &reviser, "a2").await;
    assert_eq!(head(&world, &later), "a2");
}

#[tokio::test]
async fn what_was_only_brought_along_leaves_the_queue_with_the_later_result() {
    let world = world().await;
    let (first, second) = stack(&world).await;
    base(&world).is_check_slow = true;
    order(&world, Land, &second).await;
    assert_eq!(state(&world, &first).await, "landing");
    order(&world, Discard, &second).await;
    base(&world).is_check_slow = false;
    world.pass(minutes(1)).await;
    assert_eq!([state(&world, &first).await, state(&world, &second).await], ["waiting", "discarded"]);
    assert!(base(&world).line.is_empty());
}

#[tokio::test]
async fn a_result_does_not_wait_for_a_ticket_that_waits_for_it() {
    let world = world().await;
    let (first, second) = stack(&world).await;
    let other = file(&world, on("manual", "Mow")).await;
    let reviser = file(&world, Ask { after: vec![first.clone(), other.clone()], ..continues(&second, "Darker") }).await;
    order(&world, Land, &reviser).await;
    claim(&world, &other, "c").await;
    assert_eq!([state(&world, &first).await, world.state(&reviser).await], ["landed", "running"]);
}

#[tokio::test]
async fn a_revision_cannot_come_after_work_that_comes_after_the_result() {
    let world = world().await;
    let (first, done) = stack(&world).await;
    let failed = file(&world, Ask { text: "Mow".into(), ..after(&first) }).await;
    fail(&world, &failed).await;
    for later in [done, failed] {
        let asked = world.core.ask(&session(ROUTER), Ask { after: vec![later], ..continues(&first, "Darker") }).await;
        assert!(matches!(asked, Err(Error::Invalid(cause)) if cause.english().contains("cannot come after it")));
    }
    assert_eq!(state(&world, &first).await, "waiting");
}

#[tokio::test]
async fn a_result_lands_after_one_in_another_project() {
    let world = world().await;
    let first = finished(&world, "manual", "a").await;
    let second = file(&world, Ask { project: Some("auto".into()), ..after(&first) }).await;
    claim(&world, &second, "b").await;
    assert!(why(&world, &second).await.contains(&format!("It builds on {first}")) && base(&world).line.is_empty());
    order(&world, Land, &first).await;
    assert_eq!(base(&world).line, ["a@0", "b@1"]);
}

#[tokio::test]
async fn a_result_follows_a_renamed_base_unless_its_own_was_chosen() {
    let world = world().await;
    let plain = finished(&world, "manual", "a").await;
    let chosen = file(&world, Ask { base: Some("main".into()), ..on("manual", "Mow") }).await;
    claim(&world, &chosen, "b").await;
    base(&world).renamed_to = Some("trunk".into());
    for ticket in [&plain, &chosen] {
        order(&world, Land, ticket).await;
    }
    assert_eq!([state(&world, &plain).await, state(&world, &chosen).await], ["landed", "waiting!"]);

    world.core.land(&session(ROUTER), &chosen, Some("release")).await.unwrap();
    world.settle().await;
    let notices = heard(&world, "landed").await;
    assert_eq!(Vec::from_iter(notices.iter().map(|notice| &notice["base"])), ["trunk", "release"]);
}

#[tokio::test]
async fn moving_a_result_to_another_base_lands_nothing_on_the_old_one() {
    let world = world().await;
    let (first, second) = stack(&world).await;
    let error = world.core.land(&session(ROUTER), &second, Some("release")).await.unwrap_err();
    assert!(error.to_string().contains(&format!("it builds on the result of {first}")), "{error}");
    world.settle().await;
    assert_eq!([state(&world, &first).await, state(&world, &second).await], ["waiting"; 2]);
}

#[tokio::test]
async fn a_request_that_cannot_join_the_reviser_opens_no_second_line() {
    let (world, first, reviser) = sent_back("manual").await;
    let other = file(&world, on("manual", "Mow")).await;
    let error =
        world.core.ask(&session(ROUTER), Ask { after: vec![other], ..continues(&first, "Wider") }).await.unwrap_err();
    assert!(error.to_string().contains(&format!("{reviser} is revising")), "{error}");
}

#[tokio::test]
async fn a_reopened_reviser_that_reports_the_old_commit_does_not_land_it() {
    let (world, first, reviser) = sent_back("auto").await;
    fail(&world, &reviser).await;
    let again = world.reopen(&session(ROUTER), &reviser).await.unwrap();
    claim(&world, &again, "a").await;
    world.pass(minutes(1)).await;
    assert_eq!((state(&world, &first).await, base(&world).line.len()), ("waiting".into(), 0));
}
