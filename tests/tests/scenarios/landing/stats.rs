//! What the work is worth, against counts that were made by hand.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::stats::{Figures, Stats, StatsBy, StatsQuery};
use concierge_ports::inbound::tools::ControlAction::{Cancel, Discard, Land, Revert};
use concierge_ports::inbound::tools::Tools;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::goal::PartOf;
use concierge_ports::records::money::{Money, Price, Prices};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::tokens::{ROUTERS, Spending, Tokens};
use concierge_ports::records::waits::OperatorWaits;
use concierge_ports::store::change::{Change, Write};
use concierge_tests::{mention, worker};
use serde_json::json;

use super::*;
use crate::models::{self, FLASH, LOCAL, PRO};

const HOUR_MS: u64 = 3_600_000;

fn hours(count: u64) -> Duration {
    Duration::from_hours(count)
}

/// A hundred tokens of `pro` or of `flash` cost a dollar. The third model has no price.
async fn priced_world() -> World {
    let price = Price { input: Money::of(10_000.0), ..Price::default() };
    let prices = Prices([(PRO.into(), price), (FLASH.into(), price)].into());
    models::world(Settings { prices, currency: Some("USD".into()), ..settings() }).await
}

fn worth(dollars: u64) -> Tokens {
    Tokens { input: 100 * dollars, ..Tokens::default() }
}

async fn spend(world: &World, ticket: &TicketId, dollars: u64) {
    world.core.spent(&worker(ticket), worth(dollars), None).await.unwrap();
}

async fn finish_for(world: &World, ticket: &TicketId, commit: &str, dollars: u64) {
    spend(world, ticket, dollars).await;
    claim(world, ticket, commit).await;
}

async fn made_for(world: &World, project: &str, commit: &str, dollars: u64) -> TicketId {
    let ticket = file(world, on(project, &format!("Make {commit}"))).await;
    finish_for(world, &ticket, commit, dollars).await;
    ticket
}

async fn failed_for(world: &World, text: &str, dollars: u64) -> TicketId {
    let ticket = file(world, Ask { model: Some(FLASH.into()), ..on("auto", text) }).await;
    spend(world, &ticket, dollars).await;
    world.report(&ticket, ReportState::Failed, "No paint").await.unwrap();
    ticket
}

async fn write(world: &World, write: Write) {
    world.ports.commits.commit(Change { writes: vec![write] }).await.unwrap();
}

async fn book(world: &World, spender: Option<&str>, model: &str, dollars: u64) {
    let day = (&*world.clock as &dyn Clock).day_of(world.clock.now()).start;
    let ticket = spender.map(Into::into);
    let row = Spending { day, ticket, project: None, model: model.into(), tokens: worth(dollars) };
    write(world, Write::AddSpending(row)).await;
}

async fn edit(world: &World, id: &TicketId, change: impl FnOnce(&mut Ticket)) {
    let mut ticket = world.ticket(id).await;
    ticket.revision += 1;
    change(&mut ticket);
    write(world, Write::UpdateTicket(Box::new(ticket))).await;
}

async fn skip(world: &World, time: Duration) {
    world.clock.set(world.clock.now() + time);
    world.settle().await;
}

async fn stats(world: &World, query: StatsQuery) -> Stats {
    world.core.stats(query).await.unwrap()
}

async fn total(world: &World) -> Figures {
    stats(world, StatsQuery::default()).await.total
}

fn since(written: &str) -> StatsQuery {
    StatsQuery { since: Some(written.into()), ..StatsQuery::default() }
}

/// Each group's name, its results, how many of them have landed, and their cost.
async fn groups(world: &World, by: StatsBy) -> Vec<String> {
    let line = |Figures { name, results, landed, cost, .. }| {
        format!("{} {results} {landed} {}", name.unwrap_or("-".into()), cost.unwrap())
    };
    stats(world, StatsQuery { by: Some(by), ..StatsQuery::default() }).await.groups.into_iter().map(line).collect()
}

/// | Result | Project | Model      | Outcome         | Dollars | Hours to land | Of them waiting |
/// |--------|---------|------------|-----------------|---------|---------------|-----------------|
/// | a      | auto    | pro        | first try       | 1       | 2             | 0               |
/// | b      | manual  | pro        | revised         | 2 + 1   | 4             | 1 + 3           |
/// | c      | auto    | flash      | revised         | 1 + 2   | 6             | 6               |
/// | d      | auto    | pro        | first try       | 1 + 1   | 0             | 0               |
/// | e      | auto    | pro        | reverted        | 2       |               |                 |
/// | f      | manual  | pro        | discarded       | 1       |               |                 |
/// | g      | auto    | flash      | failed          | 3       |               |                 |
/// | h      |         | pro        | nothing to land | 1       |               |                 |
/// | i      | manual  | pro        | cancelled       | 3       |               |                 |
///
/// Routers spend 7 dollars and the assessor 2, which is 1 for each result.
async fn a_month() -> World {
    let world = priced_world().await;
    world.add_source("chat", "team", &["ann"]).await;
    made_for(&world, "auto", "too-old", 50).await;
    book(&world, Some(ROUTERS), PRO, 50).await;
    skip(&world, hours(40 * 24)).await;

    let a = file(&world, Ask { not_before: Some("2h".into()), ..on("auto", "Make a") }).await;
    skip(&world, hours(2)).await;
    finish_for(&world, &a, "a", 1).await;

    let b = made_for(&world, "manual", "b", 2).await;
    skip(&world, hours(1)).await;
    let reviser = file(&world, continues(&b, "Darker")).await;
    finish_for(&world, &reviser, "b2", 1).await;
    skip(&world, hours(3)).await;
    order(&world, Land, &reviser).await;

    let c = failed_for(&world, "Make c", 1).await;
    skip(&world, hours(6)).await;
    let again = world.reopen(&session(ROUTER), &c).await.unwrap();
    finish_for(&world, &again, "c", 2).await;

    base(&world).conflicting.push("d".into());
    let d = made_for(&world, "auto", "d", 1).await;
    finish_for(&world, &resolver(&world, &d).await, "d2", 1).await;

    let e = made_for(&world, "auto", "e", 2).await;
    skip(&world, hours(20 * 24)).await;
    order(&world, Revert, &e).await;

    let f = made_for(&world, "manual", "f", 1).await;
    order(&world, Discard, &f).await;
    failed_for(&world, "Make g", 3).await;

    let h = world.request("team", mention("1", "ops:1", "ann", "Explain h")).await;
    spend(&world, &h, 1).await;
    world.report(&h, ReportState::Done, "Explained").await.unwrap();

    let i = file(&world, on("manual", "Make i")).await;
    spend(&world, &i, 3).await;
    order(&world, Cancel, &i).await;

    made_for(&world, "manual", "still-waiting", 9).await;
    book(&world, Some(ROUTERS), PRO, 7).await;
    book(&world, None, PRO, 2).await;
    world
}

#[tokio::test]
async fn the_figures_of_a_month_equal_a_count_by_hand() {
    let world = Box::pin(a_month()).await;
    let dollars = |amount: f64| json!({"amount": amount, "currency": "USD"});
    let by_hand = json!({
        "results": 9, "landed": 4, "firstTry": 2, "revised": 2,
        "reverted": 1, "discarded": 1, "failed": 1, "cancelled": 1, "nothingToLand": 1,
        "cost": dollars(28.0), "routersCost": dollars(9.0), "costPerLanded": dollars(7.0),
        "medianToLandMs": 3 * HOUR_MS,
        "waiting": {"results": 4, "waitedMs": 10 * HOUR_MS, "toLandMs": 12 * HOUR_MS},
    });
    assert_eq!(json!(total(&world).await), by_hand);
    let words = [
        "Cost: 28.00 USD for all 9 (Routers' share: 9.00 USD).",
        "Cost for each landed change: 7.00 USD (4 landed).",
        "Median time from ask to landing: 3h (4 landed).",
        "Waiting for the operator: 10h of 12h in all (known for 4 of 4 landed).",
    ];
    assert_eq!(total(&world).await.in_words()[1..], words);

    assert_eq!(
        groups(&world, StatsBy::Project).await,
        ["auto 5 3 16.00 USD", "manual 3 1 10.00 USD", "- 1 0 2.00 USD"]
    );
    assert_eq!(groups(&world, StatsBy::Model).await, ["acme/pro 7 3 20.00 USD", "acme/flash 2 1 8.00 USD"]);
    assert_eq!(groups(&world, StatsBy::Source).await, ["- 8 4 26.00 USD", "team 1 0 2.00 USD"]);

    let manual =
        stats(&world, StatsQuery { project: Some("manual".into()), list: true, ..StatsQuery::default() }).await;
    assert_eq!(json!(manual.total.cost_per_landed), dollars(10.0));
    let oldest = manual.results.unwrap().pop().unwrap();
    assert_eq!((oldest.title.as_str(), json!(oldest.cost)), ("Make b", dollars(3.0)));

    let night = stats(&world, since("12h")).await.total;
    assert_eq!((night.results, night.reverted, night.landed, night.cost_per_landed), (5, 1, 0, None));
    assert_eq!(stats(&world, since("90d")).await.total.landed, 5);

    assert!(world.ports.commits.prune(world.clock.now(), true).await.unwrap().log_rows > 0);
    assert_eq!(json!(total(&world).await), by_hand);
}

#[tokio::test]
async fn a_goal_is_one_result_with_the_cost_of_its_steps_and_overlapping_waits_count_once() {
    let world = priced_world().await;
    let start = world.clock.now();
    let goal = made_for(&world, "manual", "goal", 1).await;
    let steps = [made_for(&world, "auto", "one", 2).await, failed_for(&world, "Make two", 4).await];
    skip(&world, hours(10)).await;
    order(&world, Land, &goal).await;
    edit(&world, &goal, |ticket| ticket.state.operator_waits = Some(OperatorWaits::default())).await;
    for (step, (from, until)) in steps.iter().zip([(1, 4), (2, 5)]) {
        let part = PartOf { goal: goal.clone(), step: Some(step.to_string()), ..PartOf::default() };
        let waits = OperatorWaits { past: vec![(start + hours(from), start + hours(until))], since: None };
        edit(&world, step, |ticket| ticket.state.part_of = Some(Box::new(part))).await;
        edit(&world, step, |ticket| ticket.state.operator_waits = Some(waits)).await;
    }
    let figures = total(&world).await;
    assert_eq!((figures.results, figures.first_try), (1, 1));
    assert_eq!(figures.cost_per_landed.unwrap().to_string(), "7.00 USD");
    assert_eq!(json!(figures.waiting), json!({"results": 1, "waitedMs": 4 * HOUR_MS, "toLandMs": 10 * HOUR_MS}));
}

#[tokio::test]
async fn what_an_earlier_version_stored_counts_in_all_but_the_waits() {
    let world = priced_world().await;
    let first = made_for(&world, "manual", "a", 1).await;
    let second = file(&world, continues(&first, "Darker")).await;
    finish_for(&world, &second, "a2", 2).await;
    skip(&world, hours(1)).await;
    order(&world, Land, &second).await;
    for id in [&first, &second] {
        edit(&world, id, |ticket| ticket.state.revises = None).await;
        edit(&world, id, |ticket| ticket.state.operator_waits = None).await;
    }
    let words = [
        "Results: 1 (1 landed after revision).",
        "Cost: 3.00 USD for all 1.",
        "Cost for each landed change: 3.00 USD (1 landed).",
        "Median time from ask to landing: 1h (1 landed).",
        "Waiting for the operator: known for 0 of 1 landed.",
    ];
    assert_eq!(total(&world).await.in_words(), words);
}

#[tokio::test]
async fn a_model_with_no_price_never_reads_as_free() {
    let world = priced_world().await;
    let ticket = file(&world, Ask { model: Some(LOCAL.into()), ..on("auto", "Make a") }).await;
    finish_for(&world, &ticket, "a", 1).await;
    assert_eq!(total(&world).await.cost_per_landed.unwrap().to_string(), "no price");
    made_for(&world, "auto", "b", 1).await;
    assert_eq!(total(&world).await.cost_per_landed.unwrap().to_string(), "at least 0.50 USD");
}

#[tokio::test]
async fn a_router_hears_first_of_what_needs_the_operator() {
    let world = priced_world().await;
    let asking = file(&world, on("auto", "Paint")).await;
    world.report(&asking, ReportState::Blocked, "Which colour?").await.unwrap();
    let waiting = made_for(&world, "manual", "a", 1).await;
    let landed = made_for(&world, "auto", "b", 1).await;
    let recap = world.core.recap(&session(ROUTER), since("12 hours")).await.unwrap();
    let needy = Vec::from_iter(recap.needs_operator.first.iter().map(|it| (&it.line.id, it.question.as_deref())));
    assert_eq!(needy, [(&asking, Some("Which colour?")), (&waiting, None)]);
    let ended = json!([{"id": landed, "title": "Make b", "outcome": "landed at the first try"}]);
    assert_eq!(json!(recap.ended), json!({"count": 1, "first": ended}));

    assert!(world.core.recap(&worker(&asking), StatsQuery::default()).await.is_err());
    for written in ["soon", "22:00:00", "2999-01-01", "", "99999999999h"] {
        assert!(matches!(world.core.stats(since(written)).await, Err(Error::Invalid(_))), "{written}");
    }
    let unknown = StatsQuery { project: Some("nowhere".into()), ..StatsQuery::default() };
    assert!(world.core.stats(unknown).await.unwrap_err().to_string().contains("nowhere"));
}
