//! Who may start work, and what is kept of the rest.

use concierge_ports::inbound::intake::Intake;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{SourcesQuery, Tools};
use concierge_ports::inbound::views::sources::IntakeCounts;
use concierge_ports::records::destination::Destination;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::trigger::{Event, OWN_MESSAGE};
use concierge_ports::store::traits::{DecisionStore, SourceStore};
use concierge_tests::{ROUTER, TOKEN, mention, remark, session, worker};

use super::*;
use crate::minutes;

#[tokio::test]
async fn the_first_matching_row_decides() {
    let world = world(Settings::default()).await;
    let table = [
        ("ops", "alice", true, "ticket"),
        ("ops", " ALICE ", true, "ticket"),
        ("ops", "alice", false, "assessed"),
        ("ops", "alice2", true, "sender_not_allowlisted"),
        ("ops", "", true, "sender_not_allowlisted"),
        ("ops", "robot", true, "ticket"),
        ("ops", "robot", false, "assessed"),
        ("ops", "spambot", true, "bot_not_listed"),
        ("quiet", "alice", true, "ticket"),
        ("quiet", "alice", false, "not_addressed"),
        ("quiet", "robot", false, "not_addressed"),
        ("quiet", "mallory", true, "sender_not_allowed"),
        ("quiet", "mallory", false, "sender_not_allowed"),
        ("lobby", "alice", true, "room_not_listed"),
        ("lobby", "spambot", true, "room_not_listed"),
    ];
    for (row, (room, actor, is_addressed, expected)) in table.into_iter().enumerate() {
        let make = if is_addressed { mention } else { remark };
        let receipt = world.receive(CHAT, make(&row.to_string(), &format!("{room}:{row}"), actor, "Do it")).await;
        let stored = world.store.trigger(&receipt.trigger_id).await.unwrap().unwrap();
        let is_assessed = world.store.decision(&stored.id).await.unwrap().is_some();
        let outcome = match (stored.reason.as_deref(), receipt.ticket_ids.len(), is_assessed) {
            (Some(reason), 0, false) => reason,
            (None, 1, false) => "ticket",
            (None, 0, true) => "assessed",
            other => panic!("row {row}: {other:?}"),
        };
        assert_eq!((outcome, &receipt.reason), (expected, &stored.reason), "row {row}");
    }
    assert_eq!(tickets(&world).await.len(), 4);
}

#[tokio::test]
async fn each_list_is_for_its_own_sort_and_source() {
    let world = world(Settings::default()).await;
    world.add_source("chat", "other", &["carol"]).await;
    for (source, event, expected) in [
        (CHAT, Event { human: false, ..mention("1", "ops:1", "alice", "Hi") }, "bot_not_listed"),
        (CHAT, Event { human: true, ..mention("2", "ops:1", "robot", "Hi") }, "sender_not_allowlisted"),
        (CHAT, Event { actor: None, ..mention("3", "ops:1", "alice", "Hi") }, "sender_not_allowlisted"),
        (CHAT, Event { refusal: Some(OWN_MESSAGE), ..mention("4", "ops:1", "alice", "Hi") }, OWN_MESSAGE),
        ("other", mention("1", "ops:1", "alice", "Hi"), "sender_not_allowlisted"),
    ] {
        assert_eq!(fate(world.post(source, event).await), expected);
    }
    assert_eq!(tickets(&world).await, []);
    let survey = world.core.survey(&session(ROUTER), SourcesQuery::default()).await.unwrap();
    assert_eq!(survey.intake, IntakeCounts { received: 5, filtered: 4, own_dropped: 1 });
}

#[tokio::test]
async fn a_replay_changes_nothing_whatever_became_of_the_first() {
    let mut world = world(Settings::default()).await;
    let [admitted, refused] = ["alice", "carol"].map(|actor| mention(actor, "ops:1", actor, "Do it"));
    let ticket = world.request(CHAT, admitted.clone()).await;
    assert_eq!(fate(world.post(CHAT, admitted.clone()).await), "duplicate");
    for _ in 0..2 {
        assert_eq!(fate(world.post(CHAT, refused.clone()).await), "sender_not_allowlisted");
    }
    report(&world, &ticket, ReportState::Done, "Did it").await;
    world.restart().await;
    world.add_source("chat", CHAT, &["carol"]).await;
    for event in [admitted, refused] {
        assert_eq!(fate(world.post(CHAT, event).await), "duplicate");
    }
    assert_eq!((tickets(&world).await.len(), world.chat.posted_texts()), (1, vec!["Did it".into()]));
}

#[tokio::test]
async fn a_change_to_the_source_overtakes_a_request_under_way() {
    let world = world(Settings::default()).await;
    let access = world.core.door("chat", "/chat/team").await.unwrap().unwrap();
    let receive = async |id, actor| world.core.receive(&access, mention(id, "ops:1", actor, "Do it"), None).await;
    world.add_source("chat", CHAT, &["bob"]).await;
    assert_eq!(fate(receive("1", "alice").await.unwrap()), "sender_not_allowlisted");
    world.core.enable_source(&CHAT.into(), false).await.unwrap();
    assert!(matches!(receive("2", "bob").await, Err(Error::Unavailable(_))));
    assert_eq!(tickets(&world).await, []);
}

#[tokio::test]
async fn a_lost_secret_shuts_the_door_and_needs_the_operator() {
    let world = world(Settings::default()).await;
    world.outside.secrets.lock().unwrap().clear();
    assert!(matches!(world.core.door("chat", "/chat/team").await, Err(Error::Invalid(_))));
    world.pass(minutes(6)).await;
    assert_eq!(world.alerts().await, ["source-unusable"]);

    world.outside.secrets.lock().unwrap().insert("token".into(), TOKEN.into());
    let ticket = world.request(CHAT, mention("1", "ops:1", "alice", "Do it")).await;
    world.pass(minutes(6)).await;
    assert_eq!(world.alerts().await, [""; 0]);
    assert!(matches!(world.core.survey(&worker(&ticket), SourcesQuery::default()).await, Err(Error::Forbidden(..))));
}

#[tokio::test]
async fn bots_alone_are_muted_until_a_listed_person_writes() {
    let mut world = world(Settings::default()).await;
    for round in 0..5 {
        let ticket = world.request(CHAT, mention(&format!("b{round}"), "ops:1", "robot", "Thanks!")).await;
        report(&world, &ticket, ReportState::Done, "You are welcome").await;
    }
    world.restart().await;
    for (id, thread, actor, expected) in [
        ("1", "ops:1", "robot", "thread_muted"),
        ("2", "ops:2", "robot", "stored"),
        ("3", "ops:1", "mallory", "sender_not_allowlisted"),
        ("4", "ops:1", "robot", "thread_muted"),
        ("5", "ops:1", "alice", "stored"),
        ("6", "ops:1", "robot", "stored"),
    ] {
        assert_eq!(fate(world.post(CHAT, mention(id, thread, actor, "And?")).await), expected, "{id}");
    }
}

#[tokio::test]
async fn the_operator_is_told_once_of_each_muting() {
    let notify = vec![Destination::of_notify_url("https://example.com/k")];
    let world = world(Settings { notify, ..Settings::default() }).await;
    let ids = std::cell::Cell::new(0);
    let write = async |actor, times| {
        for _ in 0..times {
            world.post(CHAT, mention(&ids.replace(ids.get() + 1).to_string(), "ops:1", actor, "And?")).await;
        }
        world.alerts().await
    };
    assert_eq!(write("robot", 5).await, [""; 0]);
    assert_eq!(write("robot", 2).await, ["thread-muted"]);
    assert_eq!(write("mallory", 1).await, ["thread-muted"]);
    assert_eq!(write("alice", 1).await, [""; 0]);
    assert_eq!(write("robot", 6).await, ["thread-muted"]);
    let alert = world.core.situation().await.unwrap().alerts.remove(0);
    assert!(alert.detail.english().contains("chat:team:ops:1"), "{:?}", alert.detail);
    world
        .control(&session(ROUTER), concierge_ports::inbound::tools::ControlAction::Dismiss, Some(&alert.id.into()))
        .await
        .unwrap();
    assert_eq!(write("robot", 1).await, [""; 0]);
    assert_eq!(world.outside.news().len(), 2);
}

#[tokio::test]
async fn a_pruned_event_starts_nothing_even_once_its_sender_is_listed() {
    let world = world(Settings::default()).await;
    let event = mention("1", "ops:1", "carol", "A stranger's words");
    let id = world.post(CHAT, event.clone()).await.trigger_id;
    assert_eq!(world.core.prune_history(minutes(1), true).await.unwrap().filtered_triggers, 0);
    world.pass(minutes(1)).await;
    assert_eq!(world.core.prune_history(minutes(1), true).await.unwrap().filtered_triggers, 1);
    assert!(!world.read(&session(ROUTER), &format!("trigger:{id}")).await.unwrap().contains("stranger"));
    world.add_source("chat", CHAT, &["carol"]).await;
    assert_eq!((fate(world.post(CHAT, event).await), tickets(&world).await), ("duplicate".into(), vec![]));
}

#[tokio::test]
async fn a_request_that_could_not_be_taken_as_written_raises_an_alert() {
    let world = world(Settings::default()).await;
    let edited = |event| Event { refusal: Some("edited"), ..event };
    world.post(CHAT, edited(mention("1", "ops:1", "mallory", "Paint it"))).await;
    world.post(CHAT, edited(remark("2", "ops:1", "alice", "Nice weather"))).await;
    world.request(CHAT, mention("3", "ops:2", "alice", "Mow it")).await;
    world.post(CHAT, edited(mention("3", "ops:2", "alice", "Mow it well"))).await;
    assert_eq!(world.alerts().await, [""; 0], "none of these is a request that is lost");

    world.post(CHAT, edited(mention("4", "ops:1", "alice", "Paint it"))).await;
    world.post(CHAT, Event { refusal: Some("unreadable"), actor: None, ..remark("5", "ops:3", "", "Title") }).await;
    assert_eq!(world.alerts().await, ["request-skipped"; 2]);
    assert_eq!(tickets(&world).await.len(), 1);
}
