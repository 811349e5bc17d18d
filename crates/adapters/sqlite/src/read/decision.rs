//! The assessor's decisions and policies.

use async_trait::async_trait;
use concierge_ports::{Decision, DecisionStore, Policy, StoreResult, TriggerId};
use rusqlite::{Result, Row};

use crate::SqliteStore;
use crate::sql::{Columns, Sql};

const DECISION: &str =
    "SELECT id, revision, trigger_id, source, thread_key, state, verdict, reason, policy_rev, context,
    background, deferrals, next_at, created_at, updated_at FROM semantic_decision";

fn decision(row: &Row) -> Result<Decision> {
    let mut row = Columns::of(row);
    Ok(Decision {
        id: row.get()?,
        revision: row.get()?,
        trigger_id: row.id()?,
        source: row.id()?,
        thread_key: row.id()?,
        state: row.code()?,
        verdict: row.maybe_code()?,
        reason: row.get()?,
        policy_revision: row.get()?,
        context: row.lenient_json()?,
        background: row.json()?,
        deferrals: row.get()?,
        next_at: row.maybe_time()?,
        created_at: row.time()?,
        updated_at: row.time()?,
    })
}

fn policy(row: &Row) -> Result<Policy> {
    let mut row = Columns::of(row);
    Ok(Policy { revision: row.get()?, text: row.get()?, origin: row.get()?, created_at: row.time()? })
}

#[async_trait]
impl DecisionStore for SqliteStore {
    async fn decision(&self, trigger: &TriggerId) -> StoreResult<Option<Decision>> {
        let params = [trigger.0.clone()];
        self.look_up(move |db| db.maybe(&format!("{DECISION} WHERE trigger_id = ?"), params, decision)).await
    }

    async fn decisions(&self, limit: u32) -> StoreResult<Vec<Decision>> {
        self.read(move |db| db.all(&format!("{DECISION} ORDER BY rowid DESC LIMIT ?"), [limit], decision)).await
    }

    async fn pending_decisions(&self, limit: u32) -> StoreResult<Vec<Decision>> {
        let sql = format!(
            "{DECISION} INDEXED BY decision_due WHERE state = 'pending' AND revision > 0 ORDER BY next_at, rowid LIMIT ?"
        );
        self.look_up(move |db| db.all(&sql, [limit], decision)).await
    }

    async fn policies(&self, limit: u32) -> StoreResult<Vec<Policy>> {
        let sql = "SELECT revision, text, origin, created_at FROM policy_version ORDER BY revision DESC LIMIT ?";
        self.read(move |db| db.all(sql, [limit], policy)).await
    }
}
