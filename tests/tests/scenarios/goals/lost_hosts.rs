//! The host of a goal is lost, and with it the goal's branch.

use concierge_ports::records::ticket::Need;

use super::*;
use crate::hosts::{alone_for, give_up_host_one, two_hosts_with};

#[tokio::test]
async fn a_plan_that_waits_needs_no_host() {
    let (one, two) = two_hosts_with(settings()).await;
    let goal = planned(&one, goal_on("auto"), "a").await;
    alone_for(&two, 60).await;
    approve_as(&two, &Caller::Operator, &goal, Some(1), &[]).await.unwrap();
    finish(&two, &goal, "a").await;
    assert_eq!(on_base(&two), "a");
}

#[tokio::test]
async fn steps_on_a_lost_branch_count_as_failed_and_are_planned_again() {
    let (one, two) = two_hosts_with(settings()).await;
    let goal = started(&one, goal_on("auto"), "a b:a").await;
    finish(&one, &goal, "a").await;
    alone_for(&two, 60).await;
    assert_eq!(
        (steps(&two, &goal).await, two.ticket(&goal).await.needs),
        ("a:failed b:failed".into(), Some(Need::Step))
    );
    assert!(progress(&two, &goal).await.waits_for.unwrap().contains("on the host one, which was lost"));

    two.send(&goal, "Start again").await;
    agree_on(&two, &goal, "a b:a").await;
    finish(&two, &goal, "a b").await;
    assert_eq!(on_base(&two), "a b");
}

#[tokio::test]
async fn a_goal_does_not_go_on_without_the_steps_that_it_had_gathered() {
    let (one, two) = two_hosts_with(settings()).await;
    let goal = started(&one, goal_on("reviewed"), "a").await;
    finish(&one, &goal, "a").await;
    alone_for(&two, 60).await;
    let failure = two.ticket(&goal).await.failure().unwrap_or_default();
    assert!(failure.contains("on the host one, which was lost"), "{failure}");
}

#[tokio::test]
async fn a_goal_with_no_host_gets_its_result_although_the_host_that_ended_it_is_lost() {
    let (one, two) = two_hosts_with(settings()).await;
    let goal = planned(&one, goal_on("auto"), "a").await;
    alone_for(&two, 60).await;
    one.core.keep_lease().await.unwrap();
    one.core.control(&session(ROUTER), Control::new(ControlAction::Cancel, Some(goal.clone()))).await.unwrap();
    give_up_host_one(&two).await;
    assert!(!two.store.result(&goal).await.unwrap().unwrap().manifest.is_stand_in);
}
