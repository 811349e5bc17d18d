//! Effects in their lanes.

use std::sync::Arc;

use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Effect;
use concierge_ports::store::traits::Store;

use crate::records::*;

/// Neither the ids, the lanes' names nor the times follow the order of the commits.
async fn fill(store: &Arc<dyn Store>) {
    let effects = [("z1", HERE, "z", 9), ("far", THERE, "z", 8), ("a1", HERE, "a", 7), ("z0", HERE, "z", 6)];
    for (id, host, lane, at) in effects {
        commit(store, [Write::Enqueue(effect(id, host, lane, at))]).await;
    }
}

async fn heads(store: &Arc<dyn Store>, host: &str) -> String {
    words(store.lane_heads(&host.into()).await, |effect| effect.id)
}

pub async fn lanes_keep_the_order_of_commits(store: Arc<dyn Store>) {
    fill(&store).await;
    assert_eq!([heads(&store, HERE).await, heads(&store, THERE).await], ["z1 a1", "far"]);
    assert_eq!(store.lane_head(&HERE.into(), "z").await, Ok(Some(effect("z1", HERE, "z", 9))));
    assert_eq!(store.lane_head(&THERE.into(), "a").await, Ok(None));
    for (settled, left) in [("z1", "a1 z0"), ("z0", "a1"), ("a1", "")] {
        commit(&store, [Write::SettleEffect(settled.into())]).await;
        assert_eq!(heads(&store, HERE).await, left);
    }
}

pub async fn deferring_keeps_the_place(store: Arc<dyn Store>) {
    fill(&store).await;
    commit(&store, [defer("z1", 50, "busy"), defer("z1", i64::MAX, "超时")]).await;
    let deferred = Effect {
        attempts: 2,
        due_at: Timestamp(i64::MAX),
        last_error: Some("超时".into()),
        ..effect("z1", HERE, "z", 9)
    };
    assert_eq!(store.lane_heads(&HERE.into()).await, Ok(vec![deferred, effect("a1", HERE, "a", 7)]));
}

pub async fn voiding_empties_one_lane(store: Arc<dyn Store>) {
    fill(&store).await;
    let void = |lane: &str| Write::VoidLane { host: HERE.into(), lane: lane.into() };
    commit(&store, [void("z"), void("empty"), Write::Enqueue(effect("stop", HERE, "z", 1))]).await;
    assert_eq!([heads(&store, HERE).await, heads(&store, THERE).await], ["a1 stop", "far"]);
}
