//! A worker's commits are signed before they are checked.

use concierge_ports::records::ids::TicketId;
use concierge_tests::{ROUTER, World};

use super::{claim, file, head, on, pushed, world};
use crate::minutes;

async fn signing(project: &str) -> (World, TicketId) {
    let world = world(1).await;
    *world.repositories.signs.lock().unwrap() = true;
    let ticket = file(&world, on(project, "Paint")).await;
    (world, ticket)
}

fn checked(world: &World) -> Vec<String> {
    world.repositories.checks.lock().unwrap().iter().map(|(commit, _)| commit.clone()).collect()
}

#[tokio::test]
async fn the_signed_commit_is_checked_and_pushed_even_after_a_kill() {
    for is_killed in [false, true] {
        let (mut world, ticket) = signing("site").await;
        *world.repositories.hangs_after_signing.lock().unwrap() = is_killed;
        claim(&world, &ticket, "own").await;
        world.restart().await;
        world.pass(minutes(1)).await;
        assert_eq!(world.state(&ticket).await, "done");
        assert_eq!([checked(&world), pushed(&world)], [["own-signed"]; 2]);
        assert_eq!(world.heard(ROUTER).await[0]["commit"], "own-signed");
        assert_eq!(world.worker(&ticket, |session| session.log.len()), 1, "nothing was sent back");
    }
}

#[tokio::test]
async fn commits_that_a_squash_replaces_are_not_signed() {
    let (world, ticket) = signing("tool").await;
    claim(&world, &ticket, "own").await;
    assert_eq!([world.state(&ticket).await, head(&world, &ticket)], ["done", "own"]);
}

#[tokio::test]
async fn the_merge_of_a_mended_base_is_signed_too() {
    let (world, ticket) = signing("site").await;
    world.repositories.red.lock().unwrap().extend(["base", "own-signed"].map(String::from));
    claim(&world, &ticket, "own").await;
    claim(&world, &ticket, "own-signed").await;
    assert_eq!(world.state(&ticket).await, "red_base");
    *world.repositories.moved_base.lock().unwrap() = Some("mended".into());
    world.pass(minutes(1)).await;
    assert_eq!(pushed(&world), ["own-signed+mended-signed"]);
}
