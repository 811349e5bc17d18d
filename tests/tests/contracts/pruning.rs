//! What `concierge gc` takes out of a store, and what it leaves.

use std::sync::Arc;

use concierge_ports::records::ticket::{Need, Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Channel, Disposition, Trigger};
use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreError;
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::traits::Store;
use concierge_sql::pruning::BATCH;
use serde_json::json;

use crate::records::*;
use crate::threads::{store_trigger, trigger};

pub async fn a_filtered_trigger_keeps_only_its_id(store: Arc<dyn Store>) {
    let full = |id, disposition, at| Trigger {
        actor: Some("mallory".into()),
        text: ODD_TEXT.into(),
        meta: json!({"a": 1}),
        channel: Some(Channel { source: "chat".into(), thread: "x".into(), address: json!("there") }),
        url: Some("https://example.com".into()),
        disposition,
        created_at: Timestamp(at),
        ..trigger(id)
    };
    let old = full("old", Disposition::Filtered, 10);
    let kept = [full("young", Disposition::Filtered, 11), full("admitted", Disposition::Stored, 1)];
    commit(&store, kept.iter().chain([&old]).cloned().map(store_trigger)).await;
    let stored = async |trigger: &Trigger| store.trigger(&trigger.id).await.unwrap().unwrap();

    let one = Pruned { filtered_triggers: 1, log_rows: 0 };
    assert_eq!((store.prune(Timestamp(10), false).await, stored(&old).await), (Ok(one), old.clone()));
    assert_eq!(store.prune(Timestamp(10), true).await, Ok(one));
    assert_eq!(store.prune(Timestamp(10), true).await, Ok(Pruned::default()));
    let (disposition, reason, created_at) = (old.disposition, Some("pruned".into()), old.created_at);
    assert_eq!(
        stored(&old).await,
        Trigger { thread_key: "".into(), disposition, reason, created_at, ..trigger("old") }
    );
    assert_eq!([stored(&kept[0]).await, stored(&kept[1]).await], kept);
    assert_eq!(attempt(&store, [store_trigger(old)]).await, Err(StoreError::Conflict));
}

pub async fn the_log_of_a_ticket_that_still_matters_stays(store: Arc<dyn Store>) {
    let ended = |id, at| Ticket { life: life(Status::Failed, Timestamp(at)), ..ticket(id, 1) };
    let needy = Ticket { needs: Some(Need::Failed), ..ended("needy", 5) };
    commit(&store, [ticket("open", 1), needy, ended("recent", 11), ended("old", 10)].map(insert)).await;
    let ids = ["open", "needy", "recent", "old"];
    commit(&store, (0..BATCH).map(|_| Write::Log(entry(None, "trigger/filtered", 2)))).await;
    commit(&store, ids.map(|id| Write::Log(entry(Some(id), "early", 2)))).await;
    commit(&store, [Write::Log(entry(Some("old"), "late", 11))]).await;

    for remove in [false, true] {
        assert_eq!(store.prune(Timestamp(10), remove).await, Ok(Pruned { filtered_triggers: 0, log_rows: BATCH + 1 }));
    }
    assert_eq!(store.prune(Timestamp(10), false).await, Ok(Pruned::default()));
    for (id, left) in ids.into_iter().zip(["early", "early", "early", "late"]) {
        assert_eq!(words(store.log(&id.into(), ALL).await, |entry| entry.kind), left, "{id}");
    }
}
