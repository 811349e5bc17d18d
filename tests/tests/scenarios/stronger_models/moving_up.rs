//! A stronger model takes over after a worker's fault.

use concierge_ports::inbound::refusal::{Error, Forbidden};
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::{NewReport, Tools};
use concierge_ports::outbound::sessions::Presence;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::tokens::Tokens;
use concierge_tests::{worker, worker_session};

use super::*;
use crate::review::judge;

async fn fail_check(world: &World, ticket: &TicketId, commits: &[&str]) {
    for commit in commits {
        world.repositories.red.lock().unwrap().push(commit.to_string());
        claim(world, ticket, commit).await;
    }
}

fn tokens(input: u64) -> Tokens {
    Tokens { input, ..Tokens::default() }
}

#[tokio::test]
async fn after_the_third_failed_check_the_next_model_goes_on_from_the_commits_and_lands_across_a_crash() {
    let mut world = world(settings()).await;
    let ticket = file_on(&world, "app").await;
    let directory = world.brief(&ticket)["working_directory"].clone();
    fail_check(&world, &ticket, &["c1", "c2"]).await;
    assert_eq!(ladder(&world, &ticket).await, "[flash] pro");
    fail_check(&world, &ticket, &["c3"]).await;
    assert_eq!(ladder(&world, &ticket).await, "flash [pro]");

    let [old, new] = [0, 1].map(|earlier| world.sessions.get(&worker_session(&ticket, earlier)).unwrap());
    assert_eq!((old.presence, new.presence, new.log.len()), (Presence::Unloaded, Presence::Busy, 1));
    assert_eq!(world.told(&ticket, "You take this Ticket over"), 1);
    assert_eq!(world.told(&ticket, "done was refused 3 times"), 1);
    assert_eq!(world.brief(&ticket)["working_directory"], directory);
    assert_eq!(world.repositories.trees.lock().unwrap()[&ticket].commit.as_str(), "c3");

    world.restart().await;
    fail_check(&world, &ticket, &["c4", "c5"]).await;
    claim(&world, &ticket, "sound").await;
    assert!(world.ticket(&ticket).await.state.landing.unwrap().has_landed());
    let heard = world.heard(ROUTER).await;
    let results = Vec::from_iter(heard.iter().filter(|notice| notice["state"] == "done"));
    assert!(results.len() == 1 && results[0]["finished_by"] == PRO, "{heard:?}");
}

#[tokio::test]
async fn the_last_model_fails_the_ticket() {
    let world = world(settings()).await;
    let ticket = file_on(&world, "app").await;
    fail_check(&world, &ticket, &["c1", "c2", "c3", "c4", "c5", "c6"]).await;
    assert_eq!([world.state(&ticket).await, ladder(&world, &ticket).await], ["failed", "flash [pro]"]);
    assert_eq!(world.kinds_heard(ROUTER).await, ["ticket_failed"]);
}

#[tokio::test]
async fn after_the_third_refusal_the_next_model_gets_the_findings_and_after_its_third_the_operator_decides() {
    let world = world(settings()).await;
    let ticket = file_on(&world, "reviewed").await;
    for number in 1..=6 {
        assert_eq!(ladder(&world, &ticket).await, if number <= 3 { "[flash] pro" } else { "flash [pro]" });
        claim(&world, &ticket, &format!("c{number}")).await;
        judge(&world, &ticket, number, &[&format!("Wall {number} is not blue")]).await.unwrap();
        if number == 3 {
            assert!(world.brief(&ticket).to_string().contains("Wall 3 is not blue"));
        }
    }
    assert_eq!(world.state(&ticket).await, "review");
}

#[tokio::test]
async fn each_loop_moves_it_up_by_one_model() {
    let world = world(settings()).await;
    let ticket = world.open(&session(ROUTER), with("org/tiny, flash, pro", "Paint")).await;
    go_in_circles(&world, &ticket).await;
    assert_eq!(ladder(&world, &ticket).await, "home/org/tiny [flash] pro");
    assert!(world.brief(&ticket).to_string().contains("watchdog: "));
    world.pass(minutes(60)).await;
    assert_eq!([world.state(&ticket).await, ladder(&world, &ticket).await], ["failed", "home/org/tiny flash [pro]"]);
}

#[tokio::test]
async fn the_worker_that_gave_way_can_neither_report_nor_act_as_a_router_nor_go_on() {
    let world = world(settings()).await;
    let ticket = world.open(&session(ROUTER), with(LIST, "Paint")).await;
    go_in_circles(&world, &ticket).await;

    for old in [worker(&ticket), session(worker_session(&ticket, 0).as_str())] {
        let (ticket_id, summary) = (ticket.clone(), "I give up".into());
        let report = NewReport { ticket_id, state: ReportState::Failed, summary, ..NewReport::default() };
        let reported = world.core.report(&old, report).await;
        assert!(matches!(reported, Err(Error::Forbidden(Forbidden::WorkerOnly, _))), "{reported:?}");
        let asked = world.core.ask(&old, with("pro", "More hands")).await;
        assert!(matches!(asked, Err(Error::Forbidden(Forbidden::RouterOnly, _))), "{asked:?}");
    }
    assert!(!world.core.may_call_model(&worker(&ticket), tokens(1), None, 0).await.unwrap());
    world.report(&ticket, ReportState::Done, "Painted").await.unwrap();
    assert_eq!(world.state(&ticket).await, "done");
}

#[tokio::test]
async fn one_budget_covers_all_of_its_workers() {
    let world = world(Settings { ticket_token_budget: 1000, ..settings() }).await;
    let ticket = world.open(&session(ROUTER), with(LIST, "Paint")).await;
    world.core.spent(&worker(&ticket), tokens(600), None).await.unwrap();
    go_in_circles(&world, &ticket).await;

    let next = world.latest_worker(&ticket);
    assert!(world.core.may_call_model(&next, tokens(399), None, 0).await.unwrap());
    assert!(!world.core.may_call_model(&next, tokens(400), None, 0).await.unwrap());
    assert_eq!(world.state(&ticket).await, "budget");
    let spent = world.ticket(&ticket).await.state.spend.by_model;
    assert_eq!([spent[FLASH].input, spent[PRO].input], [600, 400]);
}
