//! Routers and their notices.

use async_trait::async_trait;
use concierge_ports::records::ids::HostId;
use concierge_ports::records::router::{AskMemo, Notice, Router, RouterId};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::RouterStore;

use crate::SqliteStore;
use crate::sql::{Select, Sql, record};

const ROUTER: Select = Select::of::<Router>();
const ASK_MEMO: Select = Select::of::<AskMemo>();
const NOTICE: Select = Select::of::<Notice>();

impl SqliteStore {
    async fn notices(&self, which: &str, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>> {
        let sql = format!("{NOTICE} {which} AND body IS NOT NULL AND host = ? AND session = ? ORDER BY seq LIMIT +?");
        let params = (to.host.0.clone(), to.session.0.clone(), limit);
        self.look_up(move |db| db.all(&sql, params, record)).await
    }
}

#[async_trait]
impl RouterStore for SqliteStore {
    async fn router(&self, id: &RouterId) -> StoreResult<Option<Router>> {
        let sql = format!("{ROUTER} WHERE host = ? AND session = ?");
        let params = [id.host.0.clone(), id.session.0.clone()];
        self.look_up(move |db| db.maybe(&sql, params, record)).await
    }

    async fn ask_memo(&self, router: &RouterId, digest: &str) -> StoreResult<Option<AskMemo>> {
        let sql = format!("{ASK_MEMO} WHERE host = ? AND session = ? AND digest = ?");
        let params = [router.host.0.clone(), router.session.0.clone(), digest.to_owned()];
        self.look_up(move |db| db.maybe(&sql, params, record)).await
    }

    async fn routers_with_mail(&self, host: &HostId) -> StoreResult<Vec<RouterId>> {
        let sql = "SELECT host, session FROM router INDEXED BY router_owing WHERE host = ?1 AND owes_answer
            UNION SELECT host, session FROM notice INDEXED BY notice_waiting
            WHERE host = ?1 AND body IS NOT NULL AND producer <> 'progress' ORDER BY session";
        let params = [host.0.clone()];
        self.look_up(move |db| db.all(sql, params, record)).await
    }

    async fn waiting_notices(&self, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>> {
        self.notices("INDEXED BY notice_waiting WHERE producer <> 'progress'", to, limit).await
    }

    async fn waiting_progress(&self, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>> {
        self.notices("INDEXED BY notice_progress WHERE producer = 'progress'", to, limit).await
    }
}
