//! `land: auto` with a review.

use concierge_ports::inbound::tools::ControlAction::{Accept, Land};
use concierge_ports::records::landing::LandPolicy;

use super::*;

fn landed(world: &World) -> Vec<String> {
    world.repositories.base.lock().unwrap().line.clone()
}

async fn landing_by_itself() -> World {
    let mut settings = settings();
    settings.projects.values_mut().for_each(|project| project.land = LandPolicy::Auto);
    World::with(settings).await
}

#[tokio::test]
async fn only_what_was_approved_lands_by_itself() {
    let world = landing_by_itself().await;
    let accepted = disputed(&world, "tool").await;
    world.control(&Caller::Operator, Accept, Some(&accepted)).await.unwrap();
    let approved = submitted(&world, on("tool", "Mow")).await;
    assert!(world.state(&accepted).await == "done" && landed(&world).is_empty());

    judge(&world, &approved, 1, &[]).await.unwrap();
    assert_eq!(landed(&world), ["c1@0"]);
    world.control(&Caller::Operator, Land, Some(&accepted)).await.unwrap();
    assert_eq!(landed(&world), ["c1@0", "c3@1"]);
}

#[tokio::test]
async fn the_resolution_of_a_conflict_is_reviewed_against_the_original_request() {
    let world = landing_by_itself().await;
    let ticket = submitted(&world, Ask { review: true, ..on("plain", "Paint") }).await;
    claim(&world, &world.open(&session(ROUTER), on("plain", "Mow")).await, "other").await;
    world.repositories.base.lock().unwrap().conflicting.push("c1".into());
    judge(&world, &ticket, 1, &[]).await.unwrap();

    let resolver = world.ticket(&ticket).await.state.landing.unwrap().resolver().unwrap().clone();
    claim(&world, &resolver, "c2").await;
    assert!(brief(&world, &resolver, 1).contains(&format!("the request of {ticket})\n<<<EXTERNAL\nPaint\n")));
    assert_eq!(landed(&world), ["other@0"]);
    judge(&world, &resolver, 1, &[]).await.unwrap();
    assert_eq!(landed(&world), ["other@0", "c2@1"]);
}

#[tokio::test]
async fn a_change_to_the_old_tests_lands_by_itself_once_a_reviewer_who_is_shown_it_approves() {
    let world = landing_by_itself().await;
    world.repositories.weaken_test("c1");
    let ticket = submitted(&world, on("tool", "Paint")).await;
    let brief = brief(&world, &ticket, 1);
    let shown = ["It changes what the old tests expect: tests/old.py.", "c1~base is red"];
    assert!(shown.iter().all(|words| brief.contains(words)), "{brief}");
    assert!(landed(&world).is_empty());

    judge(&world, &ticket, 1, &[]).await.unwrap();
    assert_eq!(landed(&world), ["c1@0"]);
}
