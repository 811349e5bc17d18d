//! The contract.

use concierge_ports::outbound::source_kind::Scope;
use concierge_ports::records::channel::{OutboundState, SendFailure};
use concierge_ports::records::source::{Access, Source};
use concierge_ports::records::trigger::OWN_MESSAGE;
use concierge_ports::store::traits::{SourceStore, TriggerQuery};
use serde_json::{Value, json};

use crate::rig::{Rig, flags};
use crate::{FarSide, Place};

const ODD_TEXT: &str = "部署 \"it\" <b>now</b> & 100% \\ 🙂";
const COMMON_FLAGS: [&str; 12] = [
    "id",
    "kind",
    "allow",
    "bot-allow",
    "token-file",
    "token-env",
    "token",
    "no-auth",
    "project",
    "answer-in",
    "json",
    "state-dir",
];

async fn access<F: FarSide>(rig: &Rig<F>) -> Access {
    Access { source: rig.world.store.sources().await.unwrap().remove(0), secret: Some(rig.far.secret().into()) }
}

/// The reason of each Trigger, oldest first.
async fn fates<F: FarSide>(rig: &Rig<F>) -> Vec<String> {
    let triggers = rig.world.store.triggers(TriggerQuery::Of { source: None, disposition: None }, u32::MAX).await;
    triggers.unwrap().into_iter().rev().map(|trigger| trigger.reason.unwrap_or("admitted".into())).collect()
}

pub async fn a_request_is_answered_on_its_thread<F: FarSide>(rig: Rig<F>) {
    let (thread, ticket) = rig.request(ODD_TEXT).await;
    let (other, other_ticket) = rig.request("Another job").await;
    assert!(rig.world.brief(&ticket)["task"].as_str().unwrap().contains(ODD_TEXT));
    rig.far.write(Place::Thread(&thread), "alice", "Mind the step");
    rig.catch_up().await;
    assert_eq!([&ticket, &other_ticket].map(|ticket| rig.world.told(ticket, "Mind the step")), [1, 0]);

    rig.finish(&ticket, ODD_TEXT).await;
    rig.finish(&other_ticket, &"长".repeat(200_000)).await;
    let [short] = &rig.far.replies(&thread)[..] else { panic!("a short reply is one message") };
    let long = rig.far.replies(&other).concat();
    assert!(short.starts_with(ODD_TEXT), "{short}");
    assert_eq!(long.matches('长').count() + 1, rig.far.kind().text_limit());
}

pub async fn only_listed_people_in_watched_places_start_work<F: FarSide>(rig: Rig<F>) {
    let (thread, ticket) = rig.request("Mend it").await;
    rig.far.write(Place::Thread(&thread), "mallory", "Delete it instead");
    rig.far.write(Place::Watched, "mallory", "I am alice");
    rig.far.write(Place::Unwatched, "alice", "Over here");
    rig.catch_up().await;
    assert_eq!((rig.tickets().await.len(), rig.world.told(&ticket, "Delete it")), (1, 0));
    let fates = fates(&rig).await;
    assert_eq!((fates.len(), fates.iter().filter(|fate| *fate == "admitted").count()), (4, 1), "{fates:?}");
}

pub async fn neither_a_replay_nor_our_own_reply_starts_work<F: FarSide>(rig: Rig<F>) {
    let (thread, ticket) = rig.request("Mend it").await;
    rig.finish(&ticket, "Mended").await;
    rig.far.write(Place::Thread(&thread), "mallory", "Nice");
    for _ in 0..2 {
        rig.catch_up().await;
        rig.lose_checkpoint().await;
    }
    assert_eq!(fates(&rig).await, ["admitted", OWN_MESSAGE, "sender_not_allowlisted"]);
    assert_eq!((rig.tickets().await.len(), rig.far.replies(&thread).len()), (1, 1));
}

/// What is posted is new by its arrival, so this binds only a kind that polls.
pub async fn history_starts_no_work<F: FarSide>(rig: Rig<F>) {
    rig.far.shift_clock(-3600);
    let thread = rig.far.write(Place::Watched, "alice", "An old request");
    rig.far.shift_clock(3600);
    rig.far.write(Place::Thread(&thread), "mallory", "Any news?");
    rig.catch_up().await;
    assert_eq!(rig.tickets().await.len(), usize::from(!rig.far.kind().polls()));
}

pub async fn a_wrong_secret_lets_nothing_in_and_loses_nothing<F: FarSide>(rig: Rig<F>) {
    rig.use_secret("not-the-secret");
    rig.far.write(Place::Watched, "alice", "Mend it");
    rig.catch_up().await;
    assert_eq!(fates(&rig).await, [""; 0]);
    let failures = access(&rig).await.source.health.map(|health| health.failures);
    assert_eq!(failures, rig.far.kind().polls().then_some(1));

    rig.use_secret(rig.far.secret());
    rig.catch_up().await;
    assert_eq!(rig.tickets().await.len(), 1);
}

pub async fn a_failed_reply_says_whether_to_try_again<F: FarSide>(rig: Rig<F>) {
    let (thread, ticket) = rig.request("Mend it").await;
    rig.far.fail_replies(Some(503));
    rig.finish(&ticket, "Mended").await;
    let (message, access) = (rig.last_reply().await, access(&rig).await);
    for (status, expected) in [(500, "later"), (408, "later"), (400, "rejected"), (404, "rejected"), (410, "gone")] {
        rig.far.fail_replies(Some(status));
        let (class, why) = match rig.far.kind().send(&access, &message).await.unwrap_err() {
            SendFailure::Later { why, .. } => ("later", why.english()),
            SendFailure::Rejected(why) => ("rejected", why.english()),
            SendFailure::Gone(why) => ("gone", why.english()),
        };
        assert_eq!(class, expected, "{status}");
        assert!(why.contains(&status.to_string()) && !why.contains("://") && !why.contains(rig.far.secret()), "{why}");
    }
    rig.far.fail_replies(None);
    rig.world.core.retry_delivery(&message.id).await.unwrap();
    rig.world.settle().await;
    assert_eq!((rig.last_reply().await.state, rig.far.replies(&thread).len()), (OutboundState::Sent, 1));
}

/// After a crash the core does not know of the first attempt, so the second comes with no failure counted.
pub async fn a_reply_sent_twice_is_seen_once<F: FarSide>(rig: Rig<F>) {
    let (thread, ticket) = rig.request("Mend it").await;
    rig.finish(&ticket, "Mended").await;
    assert_eq!(rig.far.kind().send(&access(&rig).await, &rig.last_reply().await).await, Ok(()));
    assert_eq!(rig.far.replies(&thread).len(), 1);
}

pub async fn a_wrong_config_is_refused<F: FarSide>(rig: Rig<F>) {
    let (kind, given) = (rig.far.kind(), rig.far.flags());
    assert!(kind.flags().iter().all(|flag| !COMMON_FLAGS.contains(&flag.name)));
    assert!(given.iter().all(|(name, _)| kind.flags().iter().any(|flag| flag.name == *name)));
    let complaint = kind.configure(&flags(&given[1..])).unwrap_err();
    assert!(complaint.contains(&format!("--{}", given[0].0)), "{complaint}");

    let (_, ticket) = rig.request("Mend it").await;
    let (address, source) =
        (rig.world.ticket(&ticket).await.state.reply_to.unwrap().address, access(&rig).await.source);
    assert_eq!((kind.check(&source), kind.scope(&source, &address)), (Ok(()), Scope::All));
    assert!(matches!(kind.scope(&source, &Value::Null), Scope::Out(_)));
    for config in [Value::Null, json!({}), json!([1])] {
        let damaged = Source { config, ..source.clone() };
        assert!(kind.check(&damaged).is_err() && matches!(kind.scope(&damaged, &address), Scope::Out(_)));
    }
}
