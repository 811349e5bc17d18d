//! When the runs of a proof are made, and what comes of those that say nothing. The commit `x~y` has the code of `x` and
//! the tests of `y`.

use concierge_ports::records::proof::ProofFinding::{Inconclusive, Pending, Proven};

use super::*;
use crate::minutes;

/// From now on, only the check of that commit does not end.
async fn hang_on(world: &World, commit: Option<&str>) {
    *world.repositories.endless.lock().unwrap() = Vec::from_iter(commit.map(String::from));
    world.settle().await;
}

#[tokio::test]
async fn no_run_is_made_whose_outcome_is_known() {
    let world = world().await;
    ["a", "b"].iter().for_each(|commit| add_true_test(&world, commit));
    finished(&world, "manual", "a").await;
    finished(&world, "manual", "b").await;
    let twin = file(&world, on("manual", "Do the first once more")).await;
    claim(&world, &twin, "a").await;

    assert_eq!(checked(&world), ["a", "base~a", "base", "b", "base~b", "a"]);
    let found = proof(&world, &twin).await;
    assert!(found.finding == Proven && found.output.unwrap().contains("base~a is red"));
}

#[tokio::test]
async fn a_red_base_proves_nothing() {
    let world = world().await;
    make_red(&world, "base");
    for commit in ["a", "b"] {
        add_true_test(&world, commit);
        let found = proof(&world, &finished(&world, "manual", commit).await).await;
        assert_eq!(
            (found.finding, found.output.as_deref()),
            (Inconclusive, Some("The base fails the check by itself."))
        );
    }
    assert_eq!(checked(&world), ["a", "base~a", "base", "b"]);
}

#[tokio::test]
async fn a_setup_that_keeps_failing_proves_nothing_and_does_not_clear_the_old_tests() {
    let world = world().await;
    world.repositories.edit("a", &[("page", Edit::Modified), ("tests/old.py", Edit::Modified)]);
    hang_on(&world, Some("base~a")).await;
    let ticket = finished(&world, "auto", "a").await;
    *world.repositories.is_registry_away.lock().unwrap() = true;
    hang_on(&world, None).await;
    assert_eq!(proof(&world, &ticket).await.finding, Pending);

    world.pass(minutes(1)).await;
    let found = proof(&world, &ticket).await;
    assert_eq!((found.finding, found.old_tests.map(|old| old.have_failed)), (Inconclusive, Some(false)));
    assert_eq!([world.state(&ticket).await, state(&world, &ticket).await], ["done", "waiting!"]);
}

#[tokio::test]
async fn a_proof_yields_to_later_checks_for_a_while() {
    for (wait, expected) in [(1, ["a", "b", "c", "base~a", "base"]), (11, ["a", "b", "base~a", "base", "c"])] {
        let world = world().await;
        add_true_test(&world, "a");
        hang_on(&world, Some("a")).await;
        finished(&world, "manual", "a").await;
        finished(&world, "manual", "b").await;
        hang_on(&world, Some("b")).await;
        world.pass(minutes(wait)).await;
        finished(&world, "manual", "c").await;

        hang_on(&world, None).await;
        assert_eq!(checked(&world), expected);
    }
}

#[tokio::test]
async fn a_proof_that_has_begun_keeps_its_place_holds_no_slot_and_survives_a_restart() {
    let mut world = World::with(Settings { concurrency: 1, ..settings() }).await;
    add_true_test(&world, "a");
    hang_on(&world, Some("base~a")).await;
    let ticket = finished(&world, "manual", "a").await;
    finished(&world, "manual", "b").await;
    world.restart().await;
    assert_eq!(checked(&world), ["a"]);

    hang_on(&world, None).await;
    assert_eq!(checked(&world), ["a", "base~a", "base", "b"]);
    assert_eq!(proof(&world, &ticket).await.finding, Proven);
}
