//! Tokens and running time.

use std::time::Duration;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Reason;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::ControlAction::{Cancel, Resume};
use concierge_ports::outbound::sessions::WORKER_PREFIX;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::tokens::Tokens;
use concierge_tests::{ROUTER, World, session, unattended, worker};

use crate::{minutes, reason};

const WARNING: &str = "Budget warning";

/// The caller has spent `input` in all. Returns whether it may call the model again.
async fn step(world: &World, caller: &Caller, input: u64) -> bool {
    let total = Tokens { input, output: 0, cache_read: 5_000 };
    world.core.spent(caller, total, None).await.unwrap();
    let may = world.core.may_call_model(caller, total, None, 0).await.unwrap();
    world.settle().await;
    may
}

fn subagent(ticket: &TicketId) -> Caller {
    let ancestors = vec![format!("{WORKER_PREFIX}{ticket}").into()];
    Caller::Session { id: "child".into(), ancestors, operator_turn: false }
}

#[tokio::test]
async fn a_ticket_is_warned_once_then_held_and_its_total_survives() {
    let mut world = World::with(Settings { ticket_token_budget: 1000, ..Settings::default() }).await;
    let ticket = world.file("Paint").await;
    assert!(step(&world, &worker(&ticket), 700).await);
    assert_eq!(world.told(&ticket, WARNING), 0);
    assert!(step(&world, &subagent(&ticket), 100).await && step(&world, &worker(&ticket), 800).await);
    assert_eq!(world.told(&ticket, WARNING), 1);
    world.restart().await;
    assert!(!step(&world, &worker(&ticket), 900).await);
    assert_eq!(world.state(&ticket).await, "budget");
    assert_eq!(world.kinds_heard(ROUTER).await, ["budget_hold"]);

    world.control(&unattended(ROUTER), Cancel, Some(&ticket)).await.unwrap();
    let new = world.reopen(&unattended(ROUTER), &ticket).await.unwrap();
    assert_eq!((world.state(&new).await.as_str(), world.ticket(&new).await.state.spend.tokens.input), ("budget", 1000));
    assert_eq!(reason(world.control(&unattended(ROUTER), Resume, Some(&new)).await), Reason::OperatorNeeded);
    world.control(&session(ROUTER), Resume, Some(&new)).await.unwrap();
    assert!(step(&world, &worker(&new), 999).await);
    assert!(!step(&world, &worker(&new), 1000).await);
}

#[tokio::test]
async fn the_days_budget_holds_all_work_until_midnight() {
    let world = World::with(Settings { daily_token_budget: 1000, ..Settings::default() }).await;
    let (first, second) = (world.file("Paint").await, world.file("Mow").await);
    assert!(step(&world, &worker(&first), 600).await);
    assert!(!step(&world, &worker(&second), 400).await);
    assert!(!step(&world, &worker(&first), 600).await);
    let third = world.file("Rake").await;
    assert_eq!(world.kinds_heard(ROUTER).await, ["budget_hold"]);
    world.pass(Duration::from_hours(22)).await;
    assert_eq!(world.state(&third).await, "budget");
    world.pass(minutes(61)).await;
    assert_eq!(world.core.situation().await.unwrap().tickets.running, 3);
}

#[tokio::test]
async fn four_hours_of_running_hold_a_ticket() {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    for _ in 0..48 {
        assert_eq!(world.state(&ticket).await, "running");
        world.worker(&ticket, |session| session.activity.output += session.step().len() as u64 + 1);
        world.pass(minutes(5)).await;
    }
    assert_eq!((world.state(&ticket).await.as_str(), world.told(&ticket, WARNING)), ("budget", 1));
}

#[tokio::test]
async fn both_token_budgets_are_on_by_default_and_zero_turns_one_off() {
    let world = World::new().await;
    let (busy, other) = (world.file("Paint").await, world.file("Mow").await);
    assert!(step(&world, &worker(&busy), 9_999_999).await);
    assert!(!step(&world, &worker(&busy), 10_000_000).await);
    assert_eq!([world.state(&busy).await, world.state(&other).await], ["budget", "running"]);

    let world = World::with(Settings { ticket_token_budget: 0, ..Settings::default() }).await;
    let busy = world.file("Paint").await;
    assert!(step(&world, &worker(&busy), 49_999_999).await);
    assert!(!step(&world, &worker(&busy), 50_000_000).await);
    assert_eq!(world.state(&busy).await, "budget");
}

#[tokio::test]
async fn a_routers_tokens_count_towards_the_day_once_and_from_when_it_is_first_seen() {
    let mut world = World::with(Settings { daily_token_budget: 1000, ..Settings::default() }).await;
    let today = async |world: &World| world.core.situation().await.unwrap().tokens_today.input;
    assert!(step(&world, &session(ROUTER), 70_000).await);
    assert_eq!(today(&world).await, 0, "what an old Session has spent belongs to other days");
    assert!(step(&world, &session(ROUTER), 70_400).await);
    world.restart().await;
    assert!(step(&world, &unattended(ROUTER), 70_400).await);
    assert_eq!(today(&world).await, 400);

    assert!(step(&world, &session(ROUTER), 71_000).await, "the operator can still talk to it");
    let ticket = world.file("Paint").await;
    assert_eq!(world.state(&ticket).await, "budget");
    world.control(&session(ROUTER), Resume, Some(&ticket)).await.unwrap();
    assert_eq!(world.state(&ticket).await, "running");
}

#[tokio::test]
async fn the_session_of_a_closed_ticket_makes_no_model_call() {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    let typed_in = session(&format!("{WORKER_PREFIX}{ticket}"));
    assert!(step(&world, &typed_in, 1).await);
    world.control(&session(ROUTER), Cancel, Some(&ticket)).await.unwrap();
    assert!(!step(&world, &typed_in, 1).await);
}
