//! The host of a goal is lost, and with it the goal's branch.

use std::sync::Arc;

use concierge_ports::records::ticket::Need;
use concierge_ports::store::traits::Store;

use super::*;
use crate::hosts::alone_for;

async fn two_hosts() -> [World<Arc<dyn Store>>; 2] {
    let common = world().await;
    let hosts = ["one", "two"].map(|id| {
        let settings = Settings { host: id.into(), home: format!("{id}'s"), ..settings() };
        common.beside(Arc::new(common.store.clone()), common.store.changes(), settings)
    });
    for host in &hosts {
        host.core.keep_lease().await.unwrap();
    }
    hosts
}

#[tokio::test]
async fn a_plan_that_waits_needs_no_host() {
    let [one, two] = two_hosts().await;
    let goal = planned(&one, goal_on("auto"), "a").await;
    alone_for(&two, 60).await;
    approve_as(&two, &Caller::Operator, &goal, Some(1), &[]).await.unwrap();
    finish(&two, &goal, "a").await;
    assert_eq!(on_base(&two), "a");
}

#[tokio::test]
async fn steps_on_a_lost_branch_count_as_failed_and_are_planned_again() {
    let [one, two] = two_hosts().await;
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
    let [one, two] = two_hosts().await;
    let goal = started(&one, goal_on("reviewed"), "a").await;
    finish(&one, &goal, "a").await;
    alone_for(&two, 60).await;
    let failure = two.ticket(&goal).await.failure().unwrap_or_default();
    assert!(failure.contains("on the host one, which was lost"), "{failure}");
}
