//! A clone's hooks and settings are active only while its worker is.

use concierge_ports::inbound::tools::ControlAction::{Pause, Resume};

use super::*;

#[tokio::test]
async fn a_clone_is_stopped_and_resumed_with_its_worker() {
    let world = world(1).await;
    let ticket = file(&world, on("tool", "Make it")).await;
    let is_stopped = || world.repositories.stopped.lock().unwrap().contains(&ticket);
    for (action, expected) in [(Pause, true), (Resume, false)] {
        world.control(&session(ROUTER), action, Some(&ticket)).await.unwrap();
        assert_eq!(is_stopped(), expected);
    }
    claim(&world, &ticket, "a").await;
    assert!(is_stopped());
}
