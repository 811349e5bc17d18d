//! Outbound messages.

use std::sync::Arc;

use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::installation::Alert;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::Store;
use concierge_ports::why::{self, Why};
use serde_json::json;

use crate::records::*;

pub fn outbound(id: &str, channel: &str, thread: &str, next_at: i64) -> Outbound {
    let (id, channel, thread) = (id.into(), channel.into(), thread.into());
    Outbound { id, channel, thread, next_at: Timestamp(next_at), ..Outbound::default() }
}

pub fn queue(message: Outbound) -> Write {
    Write::QueueOutbound { message: Box::new(message), unless_raised: None }
}

pub fn revise(message: Outbound, revision: u64) -> Write {
    Write::UpdateOutbound(Box::new(Outbound { revision, ..message }))
}

async fn change(store: &Arc<dyn Store>, id: &str, how: impl FnOnce(&mut Outbound)) {
    let mut message = store.outbound(&id.into()).await.unwrap().unwrap();
    how(&mut message);
    commit(store, [revise(message.clone(), message.revision + 1)]).await;
}

pub async fn a_message_is_queued_once_and_keeps_its_text(store: Arc<dyn Store>) {
    let queued = Outbound {
        ticket_id: Some("t".into()),
        address: json!({"to": ODD_TEXT, "number": 1}),
        text: ODD_TEXT.into(),
        created_at: Timestamp(1),
        updated_at: Timestamp(2),
        ..outbound("m", "a", "x", 3)
    };
    assert_eq!(store.outbound(&queued.id).await, Ok(None));
    commit(&store, [queue(queued.clone()), queue(outbound("m", "b", "y", 9))]).await;
    assert_eq!(store.outbound(&queued.id).await, Ok(Some(queued.clone())));

    let progress = |message: Outbound| Outbound {
        revision: 1,
        state: OutboundState::Dropped,
        attempts: 4,
        next_at: Timestamp(5),
        reason: Some(why::destination_gone(ODD_TEXT)),
        updated_at: Timestamp(6),
        dismissed: true,
        ..message
    };
    commit(&store, [revise(progress(outbound("m", "b", "y", 9)), 1), queue(queued.clone())]).await;
    assert_eq!(store.outbound(&queued.id).await, Ok(Some(progress(queued))));
}

pub async fn revisions_guard_a_message(store: Arc<dyn Store>) {
    let revised = |id, revision| revise(outbound(id, "a", "x", 1), revision);
    commit(&store, [queue(outbound("m", "a", "x", 1))]).await;
    assert_one_winner(race(&store, (0..20).map(|_| vec![revised("m", 1)])).await);
    assert_each_conflicts(&store, [revised("m", 1), revised("m", 3), revised("missing", 1)]).await;
}

pub async fn a_standing_alert_is_not_announced_again(store: Arc<dyn Store>) {
    let alert = Alert { id: "disk".into(), why: "full".into(), detail: Why::quote(ODD_TEXT), raised_at: Timestamp(1) };
    let raise = |id: &str| {
        let (message, unless_raised) = (Box::new(outbound(id, "a", "x", 1)), Some("disk".into()));
        [Write::QueueOutbound { message, unless_raised }, Write::RaiseAlert(alert.clone())]
    };
    commit(&store, raise("first")).await;
    commit(&store, raise("again")).await;
    assert_eq!([store.alert("disk").await, store.alert("other").await], [Ok(Some(alert.clone())), Ok(None)]);
    commit(&store, [Write::ClearAlert("disk".into())].into_iter().chain(raise("back"))).await;
    assert_eq!(words(store.outbounds(None, ALL).await, |message| message.id), "back first");
}

pub async fn lists_follow_the_state(store: Arc<dyn Store>) {
    use OutboundState::{Dropped, Pending, Sent};
    let queued =
        [("m", "b"), ("z", "(notifyUrl)"), ("c", "done"), ("k", "B"), ("b", "gone"), ("d", "gone"), ("a", "b")];
    commit(&store, queued.map(|(id, channel)| queue(outbound(id, channel, "x", 1)))).await;
    for (id, state, dismissed) in
        [("c", Sent, false), ("b", Dropped, false), ("d", Dropped, true), ("m", Pending, false)]
    {
        change(&store, id, |message| (message.state, message.dismissed) = (state, dismissed)).await;
    }
    for (state, limit, expected) in [
        (None, ALL, "a d b k c z m"),
        (None, 2, "a d"),
        (Some(Pending), 3, "a k z"),
        (Some(Sent), ALL, "c"),
        (Some(Dropped), ALL, "b"),
    ] {
        assert_eq!(words(store.outbounds(state, limit).await, |message| message.id), expected);
    }
    assert_eq!(words(store.busy_channels().await, |channel| channel), "(notifyUrl) B b");
}

/// Neither the ids nor the times follow the order in which a Thread's messages were queued.
pub async fn a_message_waits_behind_earlier_ones_on_its_thread(store: Arc<dyn Store>) {
    let queued =
        [("far", "b", "x", 1), ("x3", "a", "x", 9), ("y", "a", "y", 5), ("x2", "a", "x", 5), ("x1", "a", "x", 1)];
    commit(&store, queued.map(|(id, channel, thread, at)| queue(outbound(id, channel, thread, at)))).await;
    let sendable = async |limit| words(store.sendable(&"a".into(), 3, limit).await, |message| message.id);
    assert_eq!([sendable(ALL).await, sendable(1).await], ["y x3", "y"]);

    change(&store, "x3", |message| message.attempts = 2).await;
    assert_eq!(sendable(ALL).await, "y x3");
    change(&store, "x3", |message| message.attempts = 3).await;
    assert_eq!(sendable(ALL).await, "y x2 x3");
    change(&store, "x2", |message| message.state = OutboundState::Dropped).await;
    assert_eq!(sendable(ALL).await, "x1 y x3");
    change(&store, "x2", |message| message.state = OutboundState::Pending).await;
    assert_eq!(sendable(ALL).await, "y x2 x3");
    change(&store, "x2", |message| message.state = OutboundState::Sent).await;
    assert_eq!(sendable(2).await, "x1 y");
}
