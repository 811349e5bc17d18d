//! What the operator's destinations hear.

use std::time::Duration;

use concierge_ports::inbound::signals::{Condition, HarnessSignals};
use concierge_ports::outbound::notifier::Bulletin;
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::destination::{Destination, DestinationKind, Format, Occasion};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::{Language, Settings};
use concierge_ports::records::source::SecretPlace;
use concierge_ports::store::change::{Change, Write};
use concierge_ports::why::{self, Why};
use concierge_tests::World;
use serde_json::json;

use super::report;
use crate::minutes;

const A_WHILE: Duration = Duration::from_secs(10);

/// `all` hears of everything, and `urgent` of what needs the operator.
async fn world() -> World {
    world_in(Language::Auto).await
}

async fn world_in(language: Language) -> World {
    let destination = |name: &str, occasions: &[Occasion]| Destination {
        kind: DestinationKind::Wecom,
        url: SecretPlace::File(name.into()),
        secret: None,
        occasions: occasions.iter().copied().collect(),
    };
    let notify = vec![destination("all", &Occasion::ALL), destination("urgent", &[Occasion::NeedsYou])];
    let public_url = Some("https://dsh.example/".into());
    let world = World::with(Settings { notify, public_url, language, concurrency: 30, ..Settings::default() }).await;
    world
        .outside
        .secrets
        .lock()
        .unwrap()
        .extend(["all", "urgent"].map(|name| (name.into(), format!("https://{name}"))));
    world
}

fn heard(world: &World, name: &str) -> Vec<Bulletin> {
    let all = world.outside.bulletins.lock().unwrap();
    all.iter().filter(|(url, _)| url.ends_with(name)).map(|(_, bulletin)| bulletin.clone()).collect()
}

fn summaries(world: &World, name: &str) -> Vec<String> {
    heard(world, name).into_iter().map(|bulletin| bulletin.summary).collect()
}

/// The titles of all items that the destination has got, sorted.
fn titles(world: &World, name: &str) -> Vec<String> {
    let mut titles: Vec<_> = heard(world, name).into_iter().flat_map(|it| it.items).map(|it| it.title).collect();
    titles.sort();
    titles
}

#[tokio::test]
async fn many_endings_are_one_message_and_each_question_has_room() {
    let (mut world, mut tickets) = (world().await, Vec::new());
    for number in 0..25 {
        tickets.push(world.file(&format!("Job {number}")).await);
    }
    for (number, ticket) in tickets.iter().enumerate() {
        let state = if number < 21 { ReportState::Done } else { ReportState::Blocked };
        let listener = if number == 24 { "https://urgent" } else { "nobody" };
        report(&world, ticket, state, &format!("Said {number} to {listener}")).await;
    }
    world.restart().await;
    world.pass(A_WHILE).await;
    assert_eq!(summaries(&world, "all"), ["Question × 3, Needs you × 1, Done × 21", "Question × 1"]);
    assert_eq!(summaries(&world, "urgent"), ["Question × 3, Needs you × 1", "Question × 1"]);
    let last = heard(&world, "all").remove(1).items.remove(0);
    assert_eq!([last.title, last.text], ["Job 24", "Said 24 to [secret]"]);
    assert_eq!(last.url, Some(format!("https://dsh.example/#concierge/{}", tickets[24])));
}

#[tokio::test]
async fn a_destination_that_refuses_has_one_alert_loses_nothing_and_holds_up_no_other() {
    let world = world().await;
    world.outside.refusals.lock().unwrap().insert("https://all".into(), SendFailure::Rejected(Why::quote("93000")));
    for text in ["刷墙", "扫地", "A smoke test"] {
        report(&world, &world.file(text).await, ReportState::Failed, "No").await;
    }
    world.pass(minutes(5)).await;
    assert_eq!(
        (summaries(&world, "urgent"), world.alerts().await),
        (vec!["失败 × 2, Failed × 1".into()], vec!["rejected".into()])
    );
    let tested = world.core.test_destinations().await.unwrap();
    assert_eq!(
        tested.iter().map(|it| (it.ok, &*it.answer)).collect::<Vec<_>>(),
        [(false, "93000"), (true, "HTTP 200")]
    );

    world.outside.refusals.lock().unwrap().clear();
    world.pass(minutes(6)).await;
    assert_eq!(titles(&world, "all"), ["A smoke test", "刷墙", "扫地"]);
    assert_eq!(world.alerts().await, [""; 0]);
}

#[tokio::test]
async fn an_item_that_is_refused_for_its_words_holds_up_no_other() {
    let world = world().await;
    world.outside.refusals.lock().unwrap().insert("Job 0".into(), SendFailure::Rejected(Why::quote("A banned word")));
    for number in 0..6 {
        report(&world, &world.file(&format!("Job {number}")).await, ReportState::Done, "Finished").await;
    }
    world.pass(minutes(15)).await;
    assert_eq!(titles(&world, "all"), ["Job 1", "Job 2", "Job 3", "Job 4", "Job 5"]);
    assert_eq!(world.alerts().await, ["rejected"]);
}

#[tokio::test]
async fn a_question_that_is_answered_before_it_is_sent_is_not_sent() {
    let (world, away) = (world().await, SendFailure::Later { why: Why::quote("HTTP 502"), retry_after: None });
    world.outside.refusals.lock().unwrap().insert("https://all".into(), away);
    let ticket = world.file("Paint").await;
    report(&world, &ticket, ReportState::Blocked, "Which colour?").await;
    world.send(&ticket, "Blue").await;
    world.pass(A_WHILE).await;
    assert_eq!(titles(&world, "urgent"), [""; 0]);

    report(&world, &ticket, ReportState::Blocked, "Which blue?").await;
    world.pass(A_WHILE).await;
    world.send(&ticket, "Navy").await;
    report(&world, &ticket, ReportState::Blocked, "Which brush?").await;
    world.outside.refusals.lock().unwrap().clear();
    world.pass(minutes(1)).await;
    let questions = |name| Vec::from_iter(heard(&world, name).into_iter().flat_map(|it| it.items).map(|it| it.text));
    assert_eq!(questions("urgent"), ["Which blue?", "Which brush?"]);
    assert_eq!(questions("all"), ["Which brush?"]);
    assert_eq!(world.alerts().await, [""; 0]);
}

#[tokio::test]
async fn a_notify_url_with_a_bots_path_is_that_bot() {
    let notify = vec![Destination::of_notify_url("https://oapi.example/robot/send?access_token=bot")];
    assert_eq!(notify[0].format(), Format::Bulletin(DestinationKind::Dingtalk));
    let world = World::with(Settings { notify, ..Settings::default() }).await;
    report(&world, &world.file("Sweep").await, ReportState::Done, "Swept").await;
    report(&world, &world.file("Paint").await, ReportState::Blocked, "Which colour?").await;
    world.pass(A_WHILE).await;
    assert_eq!(summaries(&world, "=bot"), ["Question × 1"]);
}

#[tokio::test]
async fn what_an_earlier_version_queued_for_notify_url_goes_out_one_by_one() {
    let notify = vec![Destination::of_notify_url("https://example.com/pager")];
    let world = World::with(Settings { notify, ..Settings::default() }).await;
    let queue = |id: &str| {
        let message = Outbound {
            id: id.into(),
            channel: "(notifyUrl)".into(),
            thread: id.into(),
            address: json!({"kind": "alert", "id": id, "why": "unassessed"}),
            text: "Look".into(),
            ..Outbound::default()
        };
        Write::QueueOutbound { message: Box::new(message), unless_raised: None }
    };
    world.ports.store.commit(Change { writes: vec![queue("cm-1"), queue("cm-2")] }).await.unwrap();
    world.settle().await;
    assert_eq!(summaries(&world, "/pager"), ["Needs you × 1"; 2]);
    let sent: Vec<_> = world.outside.news().into_iter().map(|item| (item.key, item.is_alert, item.text)).collect();
    assert_eq!(sent, ["cm-1", "cm-2"].map(|key| (key.into(), true, "Look".into())));
}

#[tokio::test]
async fn a_receiver_that_stays_away_for_an_hour_raises_an_alert() {
    let (world, away) = (world().await, SendFailure::Later { why: Why::quote("HTTP 502"), retry_after: None });
    world.outside.refusals.lock().unwrap().insert("https://all".into(), away);
    report(&world, &world.file("Sweep").await, ReportState::Done, "Swept").await;
    world.pass(minutes(55)).await;
    assert_eq!(world.alerts().await, [""; 0]);
    world.pass(minutes(11)).await;
    assert_eq!(world.alerts().await, ["delayed"]);
}

#[tokio::test]
async fn an_alert_is_told_in_the_configured_language() {
    let world = world_in(Language::Zh).await;
    world.core.condition(Condition::Endpoint, Some(why::endpoint_taken("/hook"))).await.unwrap();
    world.pass(A_WHILE).await;
    let news = heard(&world, "urgent").remove(0).items.remove(0);
    let text = "来源的端点已被占用（/hook）。请换一个端点，加上 --replace 重新添加。";
    assert_eq!([news.heading, news.text], ["需要你处理", text]);
}
