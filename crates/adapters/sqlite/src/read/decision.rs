//! The assessor's decisions and policies.

use async_trait::async_trait;
use concierge_ports::records::assessment::{Decision, Policy};
use concierge_ports::records::ids::TriggerId;
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::DecisionStore;

use crate::SqliteStore;
use crate::sql::{Select, Sql, record};

const POLICY: Select = Select::of::<Policy>();
const DECISION: Select = Select::of::<Decision>();

#[async_trait]
impl DecisionStore for SqliteStore {
    async fn decision(&self, trigger: &TriggerId) -> StoreResult<Option<Decision>> {
        let params = [trigger.0.clone()];
        self.look_up(move |db| db.maybe(&format!("{DECISION} WHERE trigger_id = ?"), params, record)).await
    }

    async fn decisions(&self, limit: u32) -> StoreResult<Vec<Decision>> {
        self.read(move |db| db.all(&format!("{DECISION} ORDER BY rowid DESC LIMIT +?"), [limit], record)).await
    }

    async fn decisions_holding(&self, text: &str, offset: u32, limit: u32) -> StoreResult<Vec<Decision>> {
        let sql = format!(
            "{DECISION} WHERE instr(lower(concat_ws(char(10), trigger_id, reason, (
               SELECT concat_ws(char(10), t.actor, t.text) FROM trigger_event t WHERE t.id = trigger_id))), lower(?))
             ORDER BY rowid DESC LIMIT +? OFFSET ?"
        );
        let params = (text.to_owned(), limit, offset);
        self.read(move |db| db.all(&sql, params, record)).await
    }

    async fn pending_decisions(&self, limit: u32) -> StoreResult<Vec<Decision>> {
        let sql = format!(
            "{DECISION} INDEXED BY decision_due WHERE state = 'pending' AND revision > 0 ORDER BY next_at, rowid LIMIT +?"
        );
        self.look_up(move |db| db.all(&sql, [limit], record)).await
    }

    async fn policies(&self, limit: u32) -> StoreResult<Vec<Policy>> {
        let sql = format!("{POLICY} ORDER BY revision DESC LIMIT +?");
        self.read(move |db| db.all(&sql, [limit], record)).await
    }
}
