//! A step fails, and the operator reopens it, skips it or has the rest planned again.

use concierge_ports::inbound::refusal::Reason;
use concierge_ports::records::ticket::Need;
use concierge_tests::unattended;

use super::*;
use crate::reason;

/// `a` has failed, `b` is done and `c` waits for `a`. Returns the goal and the Ticket of `a`.
async fn with_failed_step(world: &World) -> (TicketId, TicketId) {
    let goal = started(world, goal_on("auto"), "a b c:a").await;
    let failed = step(world, &goal, "a").await;
    world.report(&failed, ReportState::Failed, "No paint").await.unwrap();
    finish(world, &goal, "b").await;
    (goal, failed)
}

#[tokio::test]
async fn the_others_go_on_and_the_goal_alone_needs_the_operator() {
    let world = world().await;
    let (goal, failed) = with_failed_step(&world).await;
    assert_eq!(steps(&world, &goal).await, "a:failed b:done c:waiting");
    let attention = world.core.situation().await.unwrap().attention;
    assert_eq!(Vec::from_iter(attention.iter().map(|line| &line.id)), [&goal]);
    assert_eq!(world.ticket(&goal).await.needs, Some(Need::Step));
    let GoalProgress { waits_for, step, .. } = progress(&world, &goal).await;
    let waits_for = waits_for.unwrap();
    assert!(waits_for.contains("Reopen it, skip it, or have the rest planned again") && waits_for.contains("No paint"));
    assert_eq!(step, Some(failed));
    let heard = world.heard(ROUTER).await;
    assert_eq!(heard.len(), 2, "{heard:?}");
    assert_eq!([&heard[1]["state"], &heard[1]["step_of"]], ["failed", goal.as_str()]);
}

#[tokio::test]
async fn a_reopened_step_takes_the_place_of_the_failed_one() {
    let world = world().await;
    let (goal, failed) = with_failed_step(&world).await;
    let again = world.reopen(&session(ROUTER), &failed).await.unwrap();
    assert_eq!((step(&world, &goal, "a").await, world.ticket(&goal).await.needs), (again, None));
    finish(&world, &goal, "a c").await;
    assert_eq!(on_base(&world), "b a c");
}

#[tokio::test]
async fn a_skipped_step_holds_nothing_up_and_is_named_in_the_result() {
    let world = world().await;
    let (goal, failed) = with_failed_step(&world).await;
    let skip =
        async |caller: Caller, ticket: TicketId| world.control(&caller, ControlAction::Skip, Some(&ticket)).await;
    assert_eq!(reason(skip(unattended(ROUTER), failed.clone()).await), Reason::OperatorNeeded);
    assert_eq!(reason(skip(session(ROUTER), step(&world, &goal, "b").await).await), Reason::PartOfGoal);
    skip(session(ROUTER), failed.clone()).await.unwrap();
    assert_eq!(steps(&world, &goal).await, "a:skipped b:done c:working");
    assert_eq!(reason(world.reopen(&session(ROUTER), &failed).await), Reason::PartOfGoal);
    finish(&world, &goal, "c").await;
    assert_eq!(on_base(&world), "b c");
    assert!(world.ticket(&goal).await.last_report.unwrap().contains("Do a (skipped)"));
}

#[tokio::test]
async fn the_rest_is_planned_again_and_what_is_done_stays() {
    let world = world().await;
    let (goal, _) = with_failed_step(&world).await;
    let waiting = step(&world, &goal, "c").await;
    world.send(&goal, "Do without paint").await;
    let known = &world.brief(&goal)["goal"]["steps"];
    assert_eq!([&known[0]["state"], &known[1]["state"]], ["failed", "done"]);
    agree_on(&world, &goal, "d e:b,d").await;
    assert_eq!(steps(&world, &goal).await, "b:done d:working e:waiting");
    assert_eq!(world.state(&waiting).await, "cancelled");
    finish(&world, &goal, "d e").await;
    assert_eq!(on_base(&world), "b d e");
}

#[tokio::test]
async fn a_question_of_a_step_reaches_the_router_and_is_what_the_goal_waits_for() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b").await;
    let asking = step(&world, &goal, "b").await;
    world.report(&asking, ReportState::Blocked, "Which colour?").await.unwrap();
    assert_eq!(progress(&world, &goal).await.step, Some(asking.clone()));
    assert_eq!(world.heard(ROUTER).await[1]["summary"], "Which colour?");
    world.send(&asking, "Blue").await;
    assert_eq!(steps(&world, &goal).await, "a:working b:working");
}
