//! A check that fails on the base too: because the base is broken, or because `setup` installs too little.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Reason;
use concierge_ports::inbound::tools::ControlAction::{Cancel, Pause, Resume};
use concierge_ports::inbound::tools::Tools;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Need;
use concierge_ports::store::traits::OutboxStore;
use concierge_tests::{ROUTER, World, unattended};

use super::{claim, file, on, world};
use crate::{minutes, reason};

fn redden(world: &World, commits: &[&str]) {
    world.repositories.red.lock().unwrap().extend(commits.iter().map(ToString::to_string));
}

async fn move_base(world: &World, to: &str) {
    *world.repositories.moved_base.lock().unwrap() = Some(to.into());
    world.pass(minutes(1)).await;
}

fn runs_on(world: &World, commit: &str) -> usize {
    world.repositories.checks.lock().unwrap().iter().filter(|(checked, _)| checked == commit).count()
}

/// Its commit is `own`.
async fn waiting() -> (World, TicketId) {
    let world = world(1).await;
    redden(&world, &["base", "own"]);
    let ticket = file(&world, on("tool", "Paint")).await;
    claim(&world, &ticket, "own").await;
    assert_eq!((world.state(&ticket).await.as_str(), world.told(&ticket, "on the base as well")), ("running", 1));
    claim(&world, &ticket, "own").await;
    assert_eq!(world.state(&ticket).await, "red_base");
    (world, ticket)
}

#[tokio::test]
async fn it_waits_with_its_summary_and_commits_until_the_base_is_mended() {
    let (mut world, ticket) = waiting().await;
    let notice = world.heard(ROUTER).await.remove(0);
    let reference = format!("concierge/unchecked/{ticket}");
    assert_eq!(
        ["kind", "summary", "commit", "unchecked"].map(|key| &notice[key]),
        ["red_base", "Finished", "own", &reference]
    );
    assert_eq!(world.ticket(&ticket).await.needs, Some(Need::RedBase));
    assert_eq!(world.state(&world.file("Sweep").await).await, "running", "it holds no slot");

    world.restart().await;
    redden(&world, &["still", "own+still"]);
    move_base(&world, "still").await;
    assert_eq!((world.state(&ticket).await.as_str(), world.kinds_heard(ROUTER).await.len()), ("red_base", 1));
    assert_eq!([runs_on(&world, "base"), runs_on(&world, "still")], [1, 1]);

    move_base(&world, "mended").await;
    let notice = world.heard(ROUTER).await.remove(1);
    assert_eq!([&notice["check"], &notice["commit"]], ["passed", "own+mended"]);
    assert_eq!(world.worker(&ticket, |session| session.log.len()), 2, "its worker was not needed");
    assert_eq!(world.core.detail(&ticket).await.unwrap().ticket.unchecked, None);
    assert!(world.alerts().await.is_empty());
}

#[tokio::test]
async fn the_worker_gets_a_conflict_or_a_failure_of_its_own() {
    let (world, ticket) = waiting().await;
    world.repositories.conflicting.lock().unwrap().push("own".into());
    move_base(&world, "mended").await;
    assert_eq!(world.told(&ticket, "git pull --no-rebase origin mended"), 1);
    claim(&world, &ticket, "resolved").await;
    assert_eq!(world.state(&ticket).await, "done");

    let (world, ticket) = waiting().await;
    redden(&world, &["own+mended"]);
    move_base(&world, "mended").await;
    assert_eq!([world.told(&ticket, "try 1 of 3"), world.told(&ticket, "The base passes now")], [1, 1]);
}

#[tokio::test]
async fn only_the_operator_has_it_tried_again() {
    let (world, ticket) = waiting().await;
    assert_eq!(reason(world.control(&unattended(ROUTER), Resume, Some(&ticket)).await), Reason::OperatorNeeded);
    world.control(&Caller::Operator, Resume, Some(&ticket)).await.unwrap();
    assert_eq!((runs_on(&world, "base"), world.kinds_heard(ROUTER).await), (2, vec!["red_base".into(); 2]));
    world.repositories.red.lock().unwrap().clear();
    world.control(&Caller::Operator, Resume, Some(&ticket)).await.unwrap();
    assert_eq!(world.state(&ticket).await, "done");
}

#[tokio::test]
async fn a_new_setup_has_it_checked_again() {
    let (mut world, ticket) = waiting().await;
    world.repositories.red.lock().unwrap().clear();
    world.pass(minutes(5)).await;
    assert_eq!(world.state(&ticket).await, "red_base");
    world.settings.projects.get_mut("tool").unwrap().setup = Some("install".into());
    world.restart().await;
    world.pass(minutes(1)).await;
    assert_eq!(world.state(&ticket).await, "done");
}

#[tokio::test]
async fn it_can_be_paused_told_more_and_cancelled() {
    let (world, ticket) = waiting().await;
    world.control(&Caller::Operator, Pause, None).await.unwrap();
    move_base(&world, "mended").await;
    assert_eq!(runs_on(&world, "own+mended"), 0);
    world.control(&Caller::Operator, Resume, None).await.unwrap();
    assert_eq!(world.state(&ticket).await, "done");

    let (world, ticket) = waiting().await;
    assert_eq!(
        reason(Tools::send(&world.core, &unattended(ROUTER), &ticket, "Go on", &[]).await),
        Reason::OperatorNeeded
    );
    world.send(&ticket, "Mend that test too").await;
    assert_eq!((world.state(&ticket).await.as_str(), world.told(&ticket, "Mend that test too")), ("running", 1));
    claim(&world, &ticket, "own").await;
    assert_eq!(world.kinds_heard(ROUTER).await, ["red_base"; 2]);
    world.control(&Caller::Operator, Cancel, Some(&ticket)).await.unwrap();
    world.heard(ROUTER).await;
    assert_eq!(world.store.lane_heads(&world.settings.host).await.unwrap(), []);
}

#[tokio::test]
async fn the_worker_and_the_operator_hear_that_setup_must_install_what_the_check_needs() {
    let (world, ticket) = waiting().await;
    assert_eq!(world.told(&ticket, "`setup` must install"), 1);
    let note = world.heard(ROUTER).await.remove(0)["note"].to_string();
    assert!(note.contains("`setup` must install") && note.contains("concierge project try tool"), "{note}");
}

#[tokio::test]
async fn a_registry_that_is_away_fails_no_ticket() {
    for is_base_known in [false, true] {
        let world = world(1).await;
        let ticket = file(&world, on("tool", "Paint")).await;
        if is_base_known {
            redden(&world, &["bad"]);
            claim(&world, &ticket, "bad").await;
        }
        *world.repositories.is_registry_away.lock().unwrap() = true;
        claim(&world, &ticket, "own").await;
        claim(&world, &ticket, "own").await;
        assert_eq!(world.state(&ticket).await, "red_base");

        *world.repositories.is_registry_away.lock().unwrap() = false;
        world.control(&Caller::Operator, Resume, Some(&ticket)).await.unwrap();
        assert_eq!(world.state(&ticket).await, "done");
    }
}
