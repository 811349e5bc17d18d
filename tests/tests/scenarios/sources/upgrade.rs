//! The Sources, Triggers and decisions that the JavaScript plugin left behind.

use std::sync::Arc;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::intake::Intake;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::ControlAction;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::trigger::Event;
use concierge_testkit::http_client;
use concierge_tests::mention;
use concierge_webhook::Webhook;
use serde_json::{Value, json};

use super::*;
use crate::minutes;

const V5: [&str; 4] = [
    include_str!("../../../../fixtures/legacy/v2.sql"),
    include_str!("../../../../fixtures/legacy/v3.sql"),
    include_str!("../../../../fixtures/legacy/v4.sql"),
    include_str!("../../../../fixtures/legacy/v5.sql"),
];

/// Each Source is a webhook at `/hook/<id>`, with those keys beside the usual ones. No reply is left to send.
async fn upgraded(sources: &[(&str, Value)]) -> World {
    let folder = tempfile::tempdir().unwrap();
    let db = rusqlite::Connection::open(folder.path().join("concierge.sqlite")).unwrap();
    db.execute_batch(&format!("PRAGMA synchronous = OFF; {} DELETE FROM channel_message;", V5.concat())).unwrap();
    for (id, more) in sources {
        let mut config = json!({
            "endpoint": format!("/hook/{id}"), "replyUrl": "http://127.0.0.1/unused",
            "policy": {"allowed": [{"id": "u1", "name": "值班"}]}, "conversations": {"运维": "all"},
        });
        config.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let replace = "REPLACE INTO source (id, kind, config, token_fingerprint, updated_at)
            VALUES (?, 'webhook', ?, 's3cr…1ec1c26b', 1)";
        db.execute(replace, [*id, &config.to_string()]).unwrap();
    }
    drop(db);
    let mut world = World::over(folder, Settings::default()).await;
    world.outside.secrets.lock().unwrap().insert("CHAT_TOKEN".into(), "s3cret".into());
    world.ports.kinds.push(Arc::new(Webhook::new(http_client().unwrap())));
    world.restart().await;
    world
}

#[tokio::test]
async fn only_later_events_start_work_and_the_operator_is_told_once() {
    let mut world = upgraded(&[("chat", json!({"tokenEnv": "CHAT_TOKEN"}))]).await;
    world.pass(minutes(60)).await;
    assert_eq!((tickets(&world).await.len(), world.model.calls.lock().unwrap().len()), (4, 0));
    assert_eq!(world.alerts().await, ["source-upgraded"]);

    let access = world.core.door("webhook", "/hook/chat").await.unwrap().unwrap();
    for (id, expected) in [("e1", "duplicate"), ("e2", "duplicate"), ("e3", "stored")] {
        let event =
            Event { address: json!({"conversation": "运维"}), ..mention(id, &format!("运维:{id}"), "u1", "Go") };
        assert_eq!(fate(world.core.receive(&access, event, None).await.unwrap()), expected);
    }
    assert_eq!(tickets(&world).await.len(), 5);
    assert_eq!(world.core.set_policy("New", "cli").await.unwrap().revision, 2);

    world.control(&Caller::Operator, ControlAction::Dismiss, Some(&"source-upgraded:chat".into())).await.unwrap();
    world.restart().await;
    assert_eq!(world.alerts().await, [""; 0]);
}

#[tokio::test]
async fn a_row_whose_secret_is_in_doubt_refuses_everyone_and_says_how_to_mend_it() {
    let plain = json!({"token": "s3cret", "tokenEnv": "CHAT_TOKEN"});
    let world = upgraded(&[("chat", plain), ("lost", json!({"hasToken": true}))]).await;
    for id in ["chat", "lost"] {
        let refusal = world.core.door("webhook", &format!("/hook/{id}")).await;
        assert!(matches!(&refusal, Err(Error::Invalid(why)) if why.english().contains("--token-file")), "{refusal:?}");
    }
    assert_eq!(world.alerts().await.iter().filter(|why| *why == "source-unusable").count(), 2);
    let shown = json!(world.core.source_detail(&"chat".into()).await.unwrap()).to_string();
    assert!(!shown.contains("s3cr") && shown.contains("…1ec1c26b"), "{shown}");
}

#[tokio::test]
async fn a_webhook_with_no_token_stays_shut_until_the_operator_enables_it() {
    let mut world = upgraded(&[("chat", json!({})), ("open", json!({"hasToken": false}))]).await;
    assert_eq!(world.core.endpoints().await.unwrap(), [""; 0]);
    assert!(world.core.door("webhook", "/hook/open").await.unwrap().is_none());
    let alerts = world.core.situation().await.unwrap().alerts;
    assert!(
        alerts.iter().any(|alert| alert.detail.english().contains("`concierge source enable --id open`")),
        "{alerts:?}"
    );

    world.core.enable_source(&"open".into(), true).await.unwrap();
    world.core.adopt().await.unwrap();
    world.restart().await;
    assert!(world.core.door("webhook", "/hook/open").await.unwrap().unwrap().secret.is_none());
    assert_eq!(world.alerts().await, ["source-disabled"]);
}
