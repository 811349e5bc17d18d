//! Routers, their notices, and the effects that wait.

use async_trait::async_trait;
use concierge_ports::records::ids::HostId;
use concierge_ports::records::router::{AskMemo, Notice, Router, RouterId};
use concierge_ports::store::effect::Effect;
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::{OutboxStore, RouterStore};

use crate::PostgresStore;

impl PostgresStore {
    async fn notices(&self, which: &str, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>> {
        let clauses =
            format!("WHERE {which} AND body IS NOT NULL AND host = $1 AND session = $2 ORDER BY seq LIMIT $3");
        self.select(&clauses, &[&to.host, &to.session, &limit]).await
    }
}

#[async_trait]
impl RouterStore for PostgresStore {
    async fn router(&self, id: &RouterId) -> StoreResult<Option<Router>> {
        self.find("WHERE host = $1 AND session = $2", &[&id.host, &id.session]).await
    }

    async fn ask_memo(&self, router: &RouterId, digest: &str) -> StoreResult<Option<AskMemo>> {
        self.find("WHERE host = $1 AND session = $2 AND digest = $3", &[&router.host, &router.session, &digest]).await
    }

    async fn routers_with_mail(&self, host: &HostId) -> StoreResult<Vec<RouterId>> {
        let sql = "SELECT host, session FROM router WHERE host = $1 AND owes_answer
            UNION SELECT host, session FROM notice WHERE host = $1 AND body IS NOT NULL AND producer <> 'progress'
            ORDER BY session";
        self.all(sql, &[host]).await
    }

    async fn waiting_notices(&self, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>> {
        self.notices("producer <> 'progress'", to, limit).await
    }

    async fn waiting_progress(&self, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>> {
        self.notices("producer = 'progress'", to, limit).await
    }
}

#[async_trait]
impl OutboxStore for PostgresStore {
    async fn lane_heads(&self, host: &HostId) -> StoreResult<Vec<Effect>> {
        let clauses =
            "WHERE host = $1 AND (lane, seq) IN (SELECT lane, min(seq) FROM effect WHERE host = $1 GROUP BY lane)
            ORDER BY seq";
        self.select(clauses, &[host]).await
    }

    async fn lane_head(&self, host: &HostId, lane: &str) -> StoreResult<Option<Effect>> {
        self.find("WHERE host = $1 AND lane = $2 ORDER BY seq LIMIT 1", &[host, &lane]).await
    }
}
