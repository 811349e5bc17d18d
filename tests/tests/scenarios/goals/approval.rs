//! The operator's word on a plan.

use concierge_ports::inbound::refusal::Reason;
use concierge_ports::inbound::tools::PlanEdit;
use concierge_tests::unattended;

use super::*;
use crate::reason;

#[tokio::test]
async fn only_the_operator_approves_and_a_router_names_the_revision() {
    let world = world().await;
    let goal = planned(&world, goal_on("app"), "a b").await;
    assert_eq!(reason(approve_as(&world, &unattended(ROUTER), &goal, Some(1), &[]).await), Reason::OperatorNeeded);
    assert!(matches!(approve_as(&world, &worker(&goal), &goal, Some(1), &[]).await, Err(Error::Forbidden(..))));
    let unnamed = approve_as(&world, &session(ROUTER), &goal, None, &[]).await;
    assert!(matches!(unnamed, Err(Error::Invalid(why)) if why.english().contains("revision")));
    assert_eq!(reason(world.core.send(&unattended(ROUTER), &goal, "Add more", &[]).await), Reason::OperatorNeeded);
    assert_eq!((world.state(&goal).await, ticket_count(&world).await), ("plan".into(), 1));

    approve_as(&world, &Caller::Operator, &goal, None, &[]).await.unwrap();
    assert_eq!(steps(&world, &goal).await, "a:working b:working");
}

#[tokio::test]
async fn a_plan_that_was_sent_back_is_not_approved_and_the_next_is_filed_once() {
    let mut world = world().await;
    let goal = planned(&world, goal_on("app"), "a").await;
    world.send(&goal, "The roof too").await;
    assert_eq!(world.told(&goal, "The roof too"), 1);
    assert_eq!(reason(approve_as(&world, &session(ROUTER), &goal, Some(1), &[]).await), Reason::NoPlanWaits);
    assert_eq!(propose(&world, &goal, "a roof").await.unwrap(), 2);
    assert_eq!(reason(approve_as(&world, &session(ROUTER), &goal, Some(1), &[]).await), Reason::OtherRevision);
    assert_eq!(ticket_count(&world).await, 1);

    let first = approve_as(&world, &session(ROUTER), &goal, Some(2), &[]).await.unwrap();
    assert!(first.ends_with("Steps filed: 2."), "{first}");
    world.restart().await;
    for revision in [Some(2), None] {
        let again = approve_as(&world, &Caller::Operator, &goal, revision, &[]).await.unwrap();
        assert!(again.ends_with("is approved already."), "{again}");
    }
    assert_eq!(reason(approve_as(&world, &session(ROUTER), &goal, Some(1), &[]).await), Reason::NoPlanWaits);
    assert_eq!(ticket_count(&world).await, 3);
}

#[tokio::test]
async fn an_edit_makes_a_new_revision_and_is_checked_like_any_plan() {
    let world = world().await;
    let goal = planned(&world, goal_on("app"), "a").await;
    let edit = |outline| PlanEdit { revision: Some(1), plan: Some(plan(outline)), drop: Vec::new() };
    assert!(world.core.edit_plan(&goal, &edit("a:b b:a")).await.unwrap_err().to_string().contains("in a circle"));
    world.core.edit_plan(&goal, &edit("a b:a")).await.unwrap();
    assert_eq!(reason(world.core.edit_plan(&goal, &edit("c")).await), Reason::OtherRevision);
    assert_eq!(reason(approve_as(&world, &session(ROUTER), &goal, Some(1), &[]).await), Reason::OtherRevision);
    approve_as(&world, &session(ROUTER), &goal, Some(2), &[]).await.unwrap();
    assert_eq!(steps(&world, &goal).await, "a:working b:waiting");
}

#[tokio::test]
async fn what_came_after_a_dropped_step_keeps_its_place() {
    let world = world().await;
    let goal = planned(&world, goal_on("app"), "a b:a c:b").await;
    for (without, words) in [(vec!["z"], "Its steps are a, b, c"), (vec!["a", "b", "c"], "at least one step")] {
        let refusal = approve_as(&world, &session(ROUTER), &goal, Some(1), &without).await.unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
    approve_as(&world, &session(ROUTER), &goal, Some(1), &["b"]).await.unwrap();
    assert_eq!((steps(&world, &goal).await, ticket_count(&world).await), ("a:working c:waiting".into(), 3));
    finish(&world, &goal, "a").await;
    assert_eq!(steps(&world, &goal).await, "a:done c:working");
}

#[tokio::test]
async fn a_new_plan_keeps_the_steps_that_it_repeats_and_stops_the_others() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b c:a").await;
    finish(&world, &goal, "a").await;
    let (kept, unwanted) = (step(&world, &goal, "b").await, step(&world, &goal, "c").await);
    world.send(&goal, "Do d in place of c").await;
    assert!(is_read_only(&world, &goal));
    assert!(propose(&world, &goal, "a d").await.unwrap_err().to_string().contains(r#""a" is done already"#));
    propose(&world, &goal, "b d:a").await.unwrap();
    assert_eq!(steps(&world, &goal).await, "a:done b:working d:proposed");
    assert_eq!(shown(&world, &goal).await.dropped[0].ticket, Some(unwanted.clone()));
    assert_eq!(world.state(&unwanted).await, "running");

    approve_as(&world, &session(ROUTER), &goal, Some(2), &[]).await.unwrap();
    assert_eq!((step(&world, &goal, "b").await, world.state(&unwanted).await), (kept, "cancelled".into()));
    finish(&world, &goal, "b d").await;
    order(&world, ControlAction::Land, &goal).await;
    assert_eq!(on_base(&world), "a b d");
}

#[tokio::test]
async fn the_approved_plan_goes_on_if_the_planner_leaves_it_or_the_new_one_is_discarded() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b").await;
    world.send(&goal, "Is b needed?").await;
    world.report(&goal, ReportState::Done, "It is").await.unwrap();
    assert_eq!((world.state(&goal).await, steps(&world, &goal).await), ("steps".into(), "a:working b:working".into()));

    world.send(&goal, "Then do c instead").await;
    propose(&world, &goal, "c").await.unwrap();
    finish(&world, &goal, "a b").await;
    assert_eq!(world.state(&goal).await, "plan");
    order(&world, ControlAction::Discard, &goal).await;
    assert_eq!((result(&world, &goal).await, ticket_count(&world).await), ("waiting".into(), 3));
}

#[tokio::test]
async fn a_first_plan_cannot_be_discarded() {
    let world = world().await;
    let goal = planned(&world, goal_on("app"), "a").await;
    let discarded = world.control(&session(ROUTER), ControlAction::Discard, Some(&goal)).await;
    assert!(matches!(discarded, Err(Error::Invalid(why)) if why.english().contains("only a plan so far")));
    assert_eq!(world.state(&goal).await, "plan");
}
