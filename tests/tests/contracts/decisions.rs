//! The assessor's decisions and policies.

use std::sync::Arc;

use concierge_ports::records::assessment::{Decision, DecisionState, Policy, Verdict};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::Remark;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::Store;
use concierge_ports::why;
use serde_json::json;

use crate::records::*;

pub fn pending(id: &str, revision: u64, next_at: i64) -> Decision {
    Decision {
        id: id.into(),
        revision,
        trigger_id: format!("trigger-{id}").into(),
        source: "a".into(),
        thread_key: "x".into(),
        state: DecisionState::Pending,
        verdict: None,
        reason: None,
        policy_revision: None,
        context: json!({}),
        background: vec![Remark { author: None, text: ODD_TEXT.into(), at: Timestamp(1) }],
        deferrals: 0,
        next_at: Some(Timestamp(next_at)),
        created_at: Timestamp(1),
        updated_at: Timestamp(2),
    }
}

pub fn decided(id: &str, revision: u64) -> Decision {
    Decision {
        state: DecisionState::Decided,
        verdict: Some(Verdict::NeedContext),
        reason: Some(why::assessor_failed(ODD_TEXT)),
        policy_revision: Some(0),
        context: json!({"text": ODD_TEXT}),
        background: Vec::new(),
        deferrals: 2,
        next_at: None,
        updated_at: Timestamp(9),
        ..pending(id, revision, 0)
    }
}

pub fn put(decision: Decision) -> Write {
    Write::PutDecision(Box::new(decision))
}

pub async fn every_field_of_a_decision_comes_back(store: Arc<dyn Store>) {
    assert_eq!(store.decision(&"trigger-d".into()).await, Ok(None));
    for decision in [pending("d", 1, 5), decided("d", 2)] {
        commit(&store, [put(decision.clone())]).await;
        assert_eq!(store.decision(&"trigger-d".into()).await, Ok(Some(decision)));
    }
}

pub async fn a_trigger_is_decided_once(store: Arc<dyn Store>) {
    commit(&store, [put(pending("d", 1, 5))]).await;
    assert_one_winner(race(&store, (0..20).map(|_| vec![put(decided("d", 2))])).await);
    let rival = Decision { id: "rival".into(), ..pending("d", 1, 5) };
    assert_each_conflicts(
        &store,
        [decided("d", 1), decided("d", 2), decided("d", 4), decided("new", 2), rival].map(put),
    )
    .await;
}

pub async fn pending_decisions_go_by_their_schedule(store: Arc<dyn Store>) {
    commit(&store, [("m", 1), ("z", 5), ("c", 2), ("k", 5), ("b", 3)].map(|(id, at)| put(pending(id, 1, at)))).await;
    commit(&store, [put(pending("m", 2, i64::MAX)), put(decided("c", 2))]).await;
    let id = |decision: Decision| decision.id;
    assert_eq!(words(store.pending_decisions(ALL).await, id), "b z k m");
    assert_eq!(words(store.pending_decisions(2).await, id), "b z");
    assert_eq!(words(store.decisions(ALL).await, id), "b k c z m");
    assert_eq!(words(store.decisions(2).await, id), "b k");
    assert_eq!(words(store.decisions_holding("", 1, 2).await, id), "k c");
    assert_eq!(words(store.decisions_holding("TRIGGER-Z", 0, ALL).await, id), "z");
}

pub async fn policies_never_change(store: Arc<dyn Store>) {
    let policy = |revision, text: &str| Policy {
        revision,
        text: text.into(),
        origin: "cli".into(),
        created_at: Timestamp(-i64::from(revision)),
    };
    assert_eq!(store.policies(ALL).await, Ok(Vec::new()));
    commit(&store, [policy(9, "old"), policy(10, ODD_TEXT)].map(Write::InsertPolicy)).await;
    assert_each_conflicts(&store, [Write::InsertPolicy(policy(9, "rewritten"))]).await;
    assert_eq!(store.policies(ALL).await, Ok(vec![policy(10, ODD_TEXT), policy(9, "old")]));
    assert_eq!(store.policies(1).await, Ok(vec![policy(10, ODD_TEXT)]));
}
