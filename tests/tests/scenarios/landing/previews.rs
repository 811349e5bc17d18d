//! Trying a result before deciding on it.

use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::ControlAction::{Discard, Land, Preview};
use concierge_ports::inbound::views::evidence::PreviewView;
use concierge_ports::records::preview::PreviewState::{Failed, Running, Starting, Stopped};
use concierge_tests::unattended;

use super::*;
use crate::{minutes, reason, seconds};

/// The result `a`, which waits on a project that has a `preview`.
async fn waiting() -> (World, TicketId) {
    let mut settings = settings();
    settings.projects.get_mut("manual").unwrap().preview = Some("serve".into());
    let world = World::with(settings).await;
    let ticket = finished(&world, "manual", "a").await;
    (world, ticket)
}

async fn previewed() -> (World, TicketId) {
    let (world, ticket) = waiting().await;
    order(&world, Preview, &ticket).await;
    (world, ticket)
}

async fn preview(world: &World, ticket: &TicketId) -> PreviewView {
    world.core.detail(ticket).await.unwrap().ticket.preview.unwrap()
}

fn running(world: &World) -> Vec<String> {
    world.repositories.previews().running.values().cloned().collect()
}

async fn assert_stopped(world: &World, ticket: &TicketId, words: &str) {
    let seen = preview(world, ticket).await;
    assert!(seen.state == Stopped && seen.url.is_none(), "{seen:?}");
    assert!(seen.why.as_ref().unwrap().contains(words), "{seen:?}");
    assert!(running(world).is_empty());
}

#[tokio::test]
async fn it_runs_the_checked_commit_once_and_the_router_gets_the_link() {
    let (world, ticket) = previewed().await;
    let url = format!("http://{ticket}.localhost/");
    assert_eq!(preview(&world, &ticket).await, PreviewView { state: Running, url: Some(url.clone()), why: None });
    assert!(order(&world, Preview, &ticket).await.ends_with(&url));

    world.pass(minutes(2)).await;
    let notices = heard(&world, "preview").await;
    assert!(notices.len() == 1 && notices[0]["url"] == url, "{notices:?}");
    assert_eq!(running(&world), ["a"]);
    assert_eq!(world.repositories.previews().starts, 1);
}

#[tokio::test]
async fn it_needs_the_operator_a_command_and_a_commit_that_waits() {
    let (world, ticket) = waiting().await;
    let working = file(&world, on("manual", "Sweep")).await;
    let without_command = finished(&world, "guarded", "b").await;
    assert_eq!(reason(world.control(&unattended(ROUTER), Preview, Some(&ticket)).await), Reason::OperatorNeeded);
    assert_eq!(reason(world.control(&session(ROUTER), Preview, Some(&working)).await), Reason::NoResult);
    let refused = world.control(&session(ROUTER), Preview, Some(&without_command)).await;
    assert!(matches!(refused, Err(Error::Invalid(why)) if why.english().contains("has no `preview` command")));
    assert!(running(&world).is_empty());
}

#[tokio::test]
async fn it_stops_after_thirty_idle_minutes_and_can_be_started_again() {
    let (world, ticket) = previewed().await;
    world.repositories.previews().idle = minutes(29);
    world.pass(seconds(15)).await;
    assert_eq!(running(&world), ["a"]);
    world.repositories.previews().idle = minutes(30);
    world.pass(seconds(15)).await;
    assert_stopped(&world, &ticket, "30 minutes").await;

    order(&world, Preview, &ticket).await;
    assert_eq!(preview(&world, &ticket).await.state, Running);
}

#[tokio::test]
async fn it_stops_at_once_when_the_result_is_decided() {
    for action in [Land, Discard] {
        let (world, ticket) = previewed().await;
        order(&world, action, &ticket).await;
        assert_stopped(&world, &ticket, "no longer waits").await;
    }
}

#[tokio::test]
async fn it_stops_when_the_result_is_sent_back_and_the_next_shows_the_new_revision() {
    let (world, first) = previewed().await;
    let second = file(&world, continues(&first, "Darker")).await;
    assert_stopped(&world, &first, "no longer waits").await;

    claim(&world, &second, "a2").await;
    order(&world, Preview, &first).await;
    assert_eq!(running(&world), ["a2"]);
}

#[tokio::test]
async fn a_failure_shows_its_log_without_secrets() {
    let (world, ticket) = waiting().await;
    world.repositories.previews().failure = Some(format!("No module named app ghp_{}", "a1B2c3D4e5F6".repeat(3)));
    order(&world, Preview, &ticket).await;

    let seen = preview(&world, &ticket).await;
    assert!(seen.state == Failed && running(&world).is_empty(), "{seen:?}");
    for log in [seen.why.unwrap(), heard(&world, "preview").await[0]["error"].to_string()] {
        assert!(log.contains("No module named app") && !log.contains("ghp_"), "{log}");
    }
}

#[tokio::test]
async fn a_restart_ends_one_that_runs_and_repeats_a_start_that_was_under_way() {
    let (mut world, ticket) = waiting().await;
    world.repositories.previews().is_slow = true;
    order(&world, Preview, &ticket).await;
    world.repositories.previews().is_slow = false;
    world.restart().await;
    assert_eq!(preview(&world, &ticket).await.state, Running);

    world.restart().await;
    world.pass(seconds(15)).await;
    assert_stopped(&world, &ticket, "restart").await;
    assert_eq!(heard(&world, "preview").await.len(), 1);
}

#[tokio::test]
async fn a_stop_does_not_wait_for_the_start() {
    let (world, ticket) = waiting().await;
    world.repositories.previews().is_slow = true;
    order(&world, Preview, &ticket).await;
    assert_eq!(preview(&world, &ticket).await.state, Starting);
    assert_eq!(running(&world), ["a"]);

    world.core.stop_preview(&ticket).await.unwrap();
    world.settle().await;
    assert_stopped(&world, &ticket, "The operator").await;
    assert_eq!(heard(&world, "preview").await[0]["preview"], "stopped");
}

#[tokio::test]
async fn a_worktree_gets_the_newest_revision() {
    let (world, first) = waiting().await;
    let working = file(&world, on("manual", "Sweep")).await;
    assert_eq!(reason(world.core.check_out_for_operator(&working, None).await), Reason::NoResult);

    claim(&world, &file(&world, continues(&first, "Darker")).await, "a2").await;
    let path = world.core.check_out_for_operator(&first, Some("/home/try")).await.unwrap();
    assert_eq!(world.repositories.worktrees.lock().unwrap()[&path], "a2");
}
