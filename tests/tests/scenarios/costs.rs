//! Money beside tokens, and budgets of it.

use std::time::Duration;

use concierge_ports::inbound::commands::CostQuery;
use concierge_ports::inbound::refusal::Reason;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::ControlAction::{Cancel, Resume};
use concierge_ports::inbound::tools::{Ask, ListQuery, ListedStatus, Tools};
use concierge_ports::inbound::views::cost::CostsBy;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::money::{Money, Price};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::tokens::Tokens;
use concierge_tests::{ROUTER, World, remark, session, unattended, worker};
use serde_json::{Value, json};

use crate::models::{FLASH, LOCAL, PRO, prices, with, world};
use crate::reason;

fn priced() -> Settings {
    let projects = [("site".into(), Project::default())].into();
    Settings { prices: prices(), currency: Some("USD".into()), projects, ..Settings::default() }
}

/// A worker's total after that many calls. Each costs 0.10 on `pro`, most of it for the cache, and 0.01 on `flash`.
fn after(calls: u64) -> Tokens {
    Tokens { input: 1000 * calls, output: 1000 * calls, cache_read: 60_000 * calls }
}

async fn step(world: &World, ticket: &TicketId, calls: u64) -> bool {
    let may = world.core.may_call_model(&worker(ticket), after(calls), None, 0).await.unwrap();
    world.settle().await;
    may
}

async fn cost(world: &World, ticket: &TicketId) -> Value {
    json!(world.core.detail(ticket).await.unwrap().ticket.cost)
}

async fn report(world: &World, query: CostQuery) -> String {
    let report = world.core.costs(query).await.unwrap();
    let lines = report.lines.iter().chain([&report.total]);
    Vec::from_iter(lines.map(|it| {
        format!("{} {}", it.title.as_ref().or(it.name.as_ref()).map_or("-", |it| it), it.cost.as_ref().unwrap())
    }))
    .join("; ")
}

fn by(by: CostsBy) -> CostQuery {
    CostQuery { by, ..CostQuery::default() }
}

#[tokio::test]
async fn with_no_price_it_says_so_and_a_later_price_covers_the_past() {
    let mut world = world(Settings::default()).await;
    let ticket = world.file("Paint").await;
    assert_eq!(cost(&world, &ticket).await, Value::Null);
    step(&world, &ticket, 2).await;
    let note = "the config's `prices` has no price for acme/pro";
    assert_eq!(cost(&world, &ticket).await, json!({"unpriced": [PRO], "note": note}));
    assert_eq!(report(&world, by(CostsBy::Model)).await, "acme/pro no price; - no price");

    world.settings = priced();
    world.restart().await;
    assert_eq!(cost(&world, &ticket).await, json!({"amount": 0.2, "currency": "USD"}));
    world.core.spent(&worker(&ticket), after(3), Some(LOCAL)).await.unwrap();
    let note = "partial: the config's `prices` has no price for home/org/tiny";
    let partial = json!({"amount": 0.2, "currency": "USD", "unpriced": [LOCAL], "note": note});
    assert_eq!(cost(&world, &ticket).await, partial);
    assert_eq!(json!(world.core.situation().await.unwrap().cost_today), partial);

    world.settings.prices.0.insert(PRO.into(), Price::default());
    world.restart().await;
    assert_eq!(report(&world, by(CostsBy::Model)).await, "acme/pro 0.00 USD; home/org/tiny no price; - no price");
}

#[tokio::test]
async fn each_token_counts_once_under_its_ticket_project_model_and_day() {
    let (world, operator) = (world(priced()).await, session(ROUTER));
    let today = || world.clock.now().in_zone(world.clock.zone()).date().to_string();
    let (first_day, paint) = (today(), world.file("Paint").await);
    step(&world, &paint, 3).await;
    step(&world, &paint, 3).await;
    world.control(&operator, Cancel, Some(&paint)).await.unwrap();
    world.pass(Duration::from_hours(24)).await;
    let again = world.reopen(&operator, &paint).await.unwrap();
    step(&world, &again, 2).await;
    let mow = world.open(&operator, Ask { project: Some("site".into()), ..with(FLASH, "Mow") }).await;
    step(&world, &mow, 4).await;
    world.add_source("chat", "team", &["alice"]).await;
    world.model.answer.lock().unwrap().tokens = after(1);
    world.post("team", remark("1", "ops:1", "alice", "Good morning")).await;

    assert_eq!(cost(&world, &again).await["amount"], 0.5);
    for (query, expected) in [
        (by(CostsBy::Ticket), "Paint 0.30 USD; Paint 0.20 USD; - 0.10 USD; Mow 0.04 USD; - 0.64 USD".to_owned()),
        (by(CostsBy::Project), "- 0.60 USD; site 0.04 USD; - 0.64 USD".into()),
        (by(CostsBy::Model), "acme/pro 0.60 USD; acme/flash 0.04 USD; - 0.64 USD".into()),
        (by(CostsBy::Day), format!("{} 0.34 USD; {first_day} 0.30 USD; - 0.64 USD", today())),
        (CostQuery { limit: Some(1), ..by(CostsBy::Ticket) }, "Paint 0.30 USD; - 0.64 USD".into()),
        (CostQuery { project: Some("site".into()), ..by(CostsBy::Model) }, "acme/flash 0.04 USD; - 0.04 USD".into()),
    ] {
        assert_eq!(report(&world, query).await, expected);
    }
    let yesterday = CostQuery { until: Some("yesterday".into()), ..by(CostsBy::Model) };
    assert_eq!(report(&world, yesterday).await, "acme/pro 0.30 USD; - 0.30 USD");

    let list = async |query| json!(world.core.list_tickets(&operator, query).await.unwrap());
    let listed = list(ListQuery::default()).await;
    let (dear, cheap) = ("0.60 USD, 12000 tokens", "0.04 USD, 8000 tokens");
    let expected = json!({
        "total": "0.64 USD, 20000 tokens",
        "by_project": {"(none)": dear, "site": cheap},
        "by_model": {PRO: dear, FLASH: cheap},
        "by_day": {today(): "0.34 USD, 14000 tokens", first_day: "0.30 USD, 6000 tokens"},
    });
    assert_eq!((&listed["totals"]["spent"], &listed["models"]), (&expected, &json!([PRO, FLASH, LOCAL])));
    let mown = list(ListQuery { words: mow.to_string(), ..ListQuery::default() }).await;
    assert_eq!(
        [&mown["tickets"][0]["cost"], &mown["tickets"][0]["model"], &mown["totals"]["spent"]["total"]],
        [cheap, FLASH, cheap]
    );
    for (query, total) in [
        (ListQuery { words: "paint".into(), ..ListQuery::default() }, "0.50 USD, 10000 tokens"),
        (ListQuery { since: Some("today".into()), ..ListQuery::default() }, "0.34 USD, 14000 tokens"),
        (ListQuery { status: Some(ListedStatus::Cancelled), ..ListQuery::default() }, "0.30 USD, 6000 tokens"),
    ] {
        assert_eq!(list(query).await["totals"]["spent"]["total"], total);
    }
}

#[tokio::test]
async fn a_ticket_is_warned_and_held_at_its_cost_budget() {
    let mut world = world(Settings { ticket_cost_budget: Money::of(1.0), ..priced() }).await;
    let (dear, cheap) = (world.file("Paint").await, world.open(&session(ROUTER), with(FLASH, "Mow")).await);
    assert!(step(&world, &dear, 8).await && step(&world, &dear, 9).await && step(&world, &cheap, 50).await);
    assert_eq!([&dear, &cheap].map(|id| world.told(id, "80% of this Ticket's cost budget of 1.00 USD")), [1, 0]);
    world.restart().await;
    assert!(!step(&world, &dear, 10).await);
    assert_eq!(world.kinds_heard(ROUTER).await, ["budget_hold"]);
    assert_eq!(reason(world.control(&unattended(ROUTER), Resume, Some(&dear)).await), Reason::OperatorNeeded);
    world.control(&session(ROUTER), Resume, Some(&dear)).await.unwrap();
    assert!(step(&world, &dear, 19).await && !step(&world, &dear, 20).await);
    assert_eq!(world.kinds_heard(ROUTER).await, ["budget_hold"; 2]);
}

#[tokio::test]
async fn the_days_cost_budget_holds_all_work_until_a_grant_or_midnight() {
    let world = world(Settings { daily_cost_budget: Money::of(1.0), ..priced() }).await;
    let (dear, cheap) = (world.file("Paint").await, world.open(&session(ROUTER), with(FLASH, "Mow")).await);
    assert!(step(&world, &dear, 9).await && !step(&world, &cheap, 10).await && !step(&world, &dear, 9).await);
    assert_eq!(world.kinds_heard(ROUTER).await, ["budget_hold"]);
    world.control(&session(ROUTER), Resume, Some(&dear)).await.unwrap();
    assert!(step(&world, &dear, 18).await && step(&world, &cheap, 19).await);
    assert!(!step(&world, &cheap, 20).await && !step(&world, &dear, 18).await);
    world.pass(Duration::from_hours(22)).await;
    assert_eq!(world.state(&dear).await, "budget");
    world.pass(Duration::from_mins(61)).await;
    assert_eq!(world.core.situation().await.unwrap().tickets.running, 2);
}

#[tokio::test]
async fn a_cost_budget_lets_nothing_run_that_it_cannot_count_unless_the_operator_does() {
    let mut world = world(Settings { daily_cost_budget: Money::of(1.0), ..priced() }).await;
    world.model.offer(&[LOCAL, PRO, FLASH]);
    let (first, second) = (world.file("Paint").await, world.file("Mow").await);
    assert_eq!((world.state(&first).await, world.ticket(&first).await.rounds), ("budget".into(), 0));
    assert!(world.heard(ROUTER).await[0]["note"].as_str().unwrap().contains("no price for home/org/tiny"));
    world.control(&session(ROUTER), Resume, Some(&first)).await.unwrap();
    assert!(step(&world, &first, 1000).await);
    assert_eq!(world.state(&second).await, "budget");

    world.settings.prices.0.insert("org/tiny".into(), Price::default());
    world.restart().await;
    assert_eq!(world.state(&second).await, "running");
}
