//! The order, the backoff and the end of outbound messages.

use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::channel::{Outbound, OutboundState, SendFailure};
use concierge_ports::records::destination::Destination;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::why::Why;
use concierge_tests::{mention, new_source, remark};

use super::*;
use crate::hosts::{alone_for, two_hosts};
use crate::{minutes, seconds};

fn fail(world: &World, failure: SendFailure) {
    world.chat.far().failures.insert(CHAT.into(), failure);
}

fn later(retry_after: Option<u64>) -> SendFailure {
    SendFailure::Later { why: Why::quote("HTTP 503"), retry_after: retry_after.map(seconds) }
}

async fn answer(world: &World, source: &str, thread: &str, text: &str) {
    let ticket = world.request(source, mention(text, thread, "alice", "Do it")).await;
    report(world, &ticket, ReportState::Done, text).await;
}

/// At which second each attempt at that text was made, counted from the first at any.
fn tried(world: &World, text: &str) -> Vec<u64> {
    let attempts = &world.chat.far().attempts;
    let own = attempts.iter().filter(|(_, message)| message.text == text);
    own.map(|(at, _)| at.since(attempts[0].0).as_secs()).collect()
}

async fn latest(world: &World) -> Outbound {
    world.core.deliveries(None, 1).await.unwrap().remove(0)
}

#[tokio::test]
async fn the_wait_doubles_to_five_minutes_across_restarts_under_one_key() {
    let mut world = world(Settings::default()).await;
    fail(&world, later(None));
    answer(&world, CHAT, "ops:1", "Done").await;
    world.pass(seconds(100)).await;
    world.restart().await;
    world.pass(seconds(820)).await;
    world.chat.far().failures.clear();
    world.pass(minutes(20)).await;

    assert_eq!(tried(&world, "Done"), [0, 5, 15, 35, 75, 155, 315, 615, 915, 1215]);
    let message = latest(&world).await;
    assert!(world.chat.far().attempts.iter().all(|(_, attempt)| attempt.id == message.id));
    assert_eq!((message.state, world.alerts().await.len()), (OutboundState::Sent, 0));
}

#[tokio::test]
async fn the_server_may_name_the_wait_and_a_clock_set_back_does_not_stretch_it() {
    let world = world(Settings::default()).await;
    fail(&world, later(Some(700)));
    answer(&world, CHAT, "ops:1", "Done").await;
    world.pass(seconds(1000)).await;
    assert_eq!(tried(&world, "Done"), [0, 700]);

    world.chat.far().failures.clear();
    world.clock.set(world.clock.now() - minutes(600));
    world.settle().await;
    assert_eq!(world.chat.posted_texts(), ["Done"]);
}

#[tokio::test]
async fn a_later_message_waits_for_three_failures_of_the_earlier_and_nothing_else_does() {
    let world = world(Settings::default()).await;
    world.add_source("chat", "other", &["alice"]).await;
    fail(&world, later(None));
    answer(&world, CHAT, "ops:1", "First").await;
    answer(&world, CHAT, "ops:1", "Second").await;
    for thread in 2..9 {
        answer(&world, CHAT, &format!("ops:{thread}"), &format!("Beside {thread}")).await;
    }
    answer(&world, "other", "ops:1", "Elsewhere").await;
    world.pass(seconds(16)).await;
    let times = ["First", "Second", "Beside 8", "Elsewhere"].map(|text| tried(&world, text));
    assert_eq!(times, [vec![0, 5, 15], vec![15], vec![0, 5, 15], vec![0]]);
}

#[tokio::test]
async fn a_short_outage_keeps_the_order() {
    let world = world(Settings::default()).await;
    fail(&world, later(None));
    let ticket = world.request(CHAT, mention("1", "ops:1", "alice", "Do it")).await;
    report(&world, &ticket, ReportState::Blocked, "Which?").await;
    world.chat.far().failures.clear();
    world.request(CHAT, remark("2", "ops:1", "alice", "That one")).await;
    report(&world, &ticket, ReportState::Done, "Done").await;
    world.pass(seconds(5)).await;
    assert_eq!(world.chat.posted_texts(), ["Which?", "Done"]);
}

#[tokio::test]
async fn a_refusal_needs_the_operator_who_may_retry_or_drop() {
    let world = world(Settings::default()).await;
    fail(&world, SendFailure::Rejected(Why::quote("HTTP 400")));
    answer(&world, CHAT, "ops:1", "Refused").await;
    world.pass(seconds(14)).await;
    assert_eq!(world.alerts().await, [""; 0]);
    world.pass(seconds(1)).await;
    let refused = latest(&world).await;
    assert_eq!((refused.state, world.alerts().await), (OutboundState::Pending, vec!["rejected".into()]));
    world.core.drop_delivery(&refused.id).await.unwrap();

    fail(&world, SendFailure::Gone(Why::quote("HTTP 410")));
    answer(&world, CHAT, "ops:2", "Gone").await;
    world.chat.far().failures.clear();
    world.pass(minutes(10)).await;
    let gone = latest(&world).await;
    assert_eq!((gone.state, gone.reason), (OutboundState::Dropped, Some(Why::quote("HTTP 410"))));
    assert_eq!((world.alerts().await, world.chat.posted_texts().len()), (vec!["dropped".into()], 0));

    world.core.retry_delivery(&gone.id).await.unwrap();
    world.settle().await;
    assert_eq!((world.alerts().await.len(), world.chat.posted_texts()), (0, vec!["Gone".into()]));
    assert!(world.core.retry_delivery(&gone.id).await.is_err());
}

#[tokio::test]
async fn a_disabled_source_holds_its_replies_and_a_place_no_longer_allowed_drops_them() {
    let world = world(Settings::default()).await;
    let mut open = Vec::new();
    for thread in ["ops:1", "quiet:1", "ops:2"] {
        open.push(world.request(CHAT, mention(thread, thread, "alice", "Do it")).await);
    }
    world.core.enable_source(&CHAT.into(), false).await.unwrap();
    report(&world, &open[0], ReportState::Done, "Held").await;
    report(&world, &open[1], ReportState::Done, "Unlisted").await;
    assert_eq!(world.chat.far().attempts, []);

    let mut narrower = new_source("chat", CHAT, &["alice"]);
    narrower.flags.0.insert("room".into(), vec!["ops".into()]);
    world.core.add_source(&narrower).await.unwrap();
    world.settle().await;
    world.core.remove_source(&CHAT.into()).await.unwrap();
    report(&world, &open[2], ReportState::Done, "Removed").await;

    let dropped = world.core.deliveries(Some(OutboundState::Dropped), 10).await.unwrap();
    assert_eq!(
        dropped.iter().filter_map(|message| message.reason.as_ref().map(Why::english)).collect::<Vec<_>>(),
        ["no channel implementation for \"team\"", "destination no longer allowed by the Source configuration"]
    );
    assert_eq!(world.chat.posted_texts(), ["Held"]);
}

#[tokio::test]
async fn notify_url_hears_of_each_new_attention_item_once() {
    let notify = vec![Destination::of_notify_url("https://example.com/k")];
    let mut world = world(Settings { notify, ..Settings::default() }).await;
    let ticket = world.file("Paint the fence").await;
    report(&world, &ticket, ReportState::Blocked, "Which colour?").await;
    let probe = world.file("A smoke test").await;
    report(&world, &probe, ReportState::Failed, "No").await;
    world.outside.secrets.lock().unwrap().clear();
    world.pass(minutes(20)).await;
    world.restart().await;
    world.send(&ticket, "Blue").await;
    report(&world, &ticket, ReportState::Failed, "No paint").await;

    let whys: Vec<_> = world.outside.news().into_iter().map(|item| item.why).collect();
    assert_eq!(whys, ["blocked", "failed", "source-unusable", "failed"]);
}

#[tokio::test]
async fn a_status_is_written_again_after_the_late_edit_of_a_frozen_host() {
    let (one, two) = two_hosts().await;
    one.add_source("chat", CHAT, &["alice"]).await;
    one.chat.far().converses = true;
    let ticket = two.request(CHAT, mention("1", "ops:1", "alice", "Write it up")).await;
    let shown = || two.chat.far().statuses[&ticket].last().unwrap().1.clone();

    one.chat.far().statuses_hang = true;
    tokio::select! {
        _ = one.settle() => panic!("host one has not begun an edit"),
        () = one.chat.hangs.notified() => one.chat.far().statuses_hang = false,
    }
    alone_for(&two, 60).await;
    two.worker(&ticket, FakeSession::step);
    two.report(&ticket, ReportState::Done, "Written").await.unwrap();
    assert_eq!(shown(), format!("Done. ({ticket})"));

    two.chat.far().statuses.get_mut(&ticket).unwrap().push((two.clock.now(), "Working on it.".into()));
    one.core.keep_lease().await.unwrap();
    let away = SendFailure::Later { why: Why::quote("away"), retry_after: None };
    two.chat.far().failures.insert(CHAT.into(), away);
    two.settle().await;
    two.chat.far().failures.clear();
    alone_for(&two, 45).await;
    assert_eq!(shown(), format!("Done. ({ticket})"));
}
