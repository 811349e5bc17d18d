//! Results that build on others.

use concierge_ports::inbound::tools::ControlAction::{Discard, Land};
use serde_json::json;

use super::*;

#[tokio::test]
async fn what_follows_a_landed_result_starts_from_the_base() {
    let world = world().await;
    let first = file(&world, on("auto", "Paint")).await;
    let second = file(&world, after(&first)).await;
    base(&world).is_check_slow = true;
    claim(&world, &first, "a").await;
    assert_eq!(world.state(&second).await, "dependency");
    base(&world).is_check_slow = false;
    world.settle().await;
    let third = file(&world, Ask { text: "Darker".into(), continues: Some(first), ..Ask::default() }).await;
    assert_eq!([head(&world, &second), head(&world, &third)], ["base"; 2]);
}

#[tokio::test]
async fn a_result_that_is_stuck_is_built_on_and_a_discarded_one_is_not() {
    let world = world().await;
    base(&world).refusal = Some("unsaved".into());
    let first = finished(&world, "auto", "a").await;
    assert_eq!(head(&world, &file(&world, after(&first)).await), "a");

    order(&world, Discard, &first).await;
    let later = file(&world, Ask { text: "Later".into(), ..after(&first) }).await;
    assert_eq!(world.state(&later).await, "dependency");
    assert!(heard(&world, "dependency_failed").await[0]["note"].as_str().unwrap().contains("which is discarded"));
}

#[tokio::test]
async fn the_later_brings_the_earlier_along_as_a_commit_of_its_own() {
    let world = world().await;
    let (first, second) = stack(&world).await;
    assert!(order(&world, Land, &second).await.contains(&format!("It brings along {first}.")));
    assert_eq!(base(&world).line, ["a@0", "b@1"]);
    let notices = heard(&world, "landed").await;
    let told = Vec::from_iter(notices.iter().map(|notice| json!([notice["ticket_id"], notice["commit"]])));
    assert_eq!(told, [json!([first, "a@0"]), json!([second, "b@1"])]);
}

#[tokio::test]
async fn the_earlier_does_not_count_twice() {
    let world = world().await;
    let (first, second) = stack(&world).await;
    order(&world, Land, &first).await;
    order(&world, Land, &second).await;
    assert_eq!(base(&world).combined[1].landed, ["a"]);
}

#[tokio::test]
async fn auto_does_not_bring_a_discarded_result_along() {
    let world = world().await;
    base(&world).refusal = Some("unsaved".into());
    let first = finished(&world, "auto", "a").await;
    let second = file(&world, after(&first)).await;
    order(&world, Discard, &first).await;
    base(&world).refusal = None;
    claim(&world, &second, "b").await;
    assert_eq!((state(&world, &second).await, base(&world).line.len()), ("waiting!".into(), 0));
}

#[tokio::test]
async fn the_commits_of_an_earlier_result_that_was_undone_count_as_dropped() {
    let world = world().await;
    let (first, second) = stack(&world).await;
    let reviser = file(&world, continues(&first, "Take it back")).await;
    claim(&world, &reviser, "undone").await;
    base(&world).dropped.push("a".into());
    order(&world, Land, &second).await;
    let sides = base(&world).combined[0].clone();
    assert_eq!(sides.dropped, ["a"]);
    assert!(sides.landed.is_empty());
    assert_eq!(base(&world).line, ["b@0"]);
}
