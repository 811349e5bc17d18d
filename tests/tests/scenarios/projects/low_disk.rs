//! The disk runs out of space.

use std::time::Duration;

use concierge_ports::records::checkout::Stage;

use super::{file, on, slow_down, world};

const SOON: Duration = Duration::from_secs(10);

#[tokio::test]
async fn new_clones_wait_and_other_work_goes_on() {
    let mut world = world(2).await;
    let under_way = file(&world, on("tool", "Paint")).await;
    world.directories.leave_free(999);
    let (cloning, plain) = (file(&world, on("tool", "Sand")).await, world.file("Write a poem").await);
    world.restart().await;
    let states = [world.state(&under_way).await, world.state(&cloning).await, world.state(&plain).await];
    assert_eq!(states, ["running", "disk", "running"]);
    assert_eq!(world.alerts().await, ["disk"]);

    world.directories.leave_free(1000);
    world.pass(SOON).await;
    assert_eq!((world.state(&cloning).await, world.alerts().await), ("queued".into(), vec![]));
}

#[tokio::test]
async fn a_setup_that_fails_on_a_full_disk_waits_and_is_run_again() {
    let mut world = world(1).await;
    slow_down(&world, Some(Stage::Setup));
    let ticket = file(&world, on("tool", "Paint")).await;
    world.directories.leave_free(0);
    world.repositories.failing.lock().unwrap().insert("setup".into(), "ENOSPC".into());
    slow_down(&world, None);
    world.restart().await;
    assert_eq!(world.state(&ticket).await, "disk");

    world.repositories.failing.lock().unwrap().clear();
    world.directories.leave_free(5000);
    world.pass(SOON).await;
    assert_eq!((world.state(&ticket).await.as_str(), world.told(&ticket, "Paint")), ("running", 1));
}

#[tokio::test]
async fn the_status_shows_it_at_once_and_the_watchdog_raises_and_clears_the_alert() {
    let world = world(1).await;
    world.directories.leave_free(0);
    let shown = world.core.situation().await.unwrap().alerts;
    assert!(matches!(&shown[..], [only] if only.detail.english().contains("is full")), "{shown:?}");
    world.pass(world.settings.watchdog_interval).await;
    assert_eq!(world.alerts().await, ["disk"]);
    world.directories.leave_free(5000);
    world.pass(world.settings.watchdog_interval).await;
    assert_eq!(world.alerts().await, [""; 0]);
}
