//! A request with a key takes effect once, because its receipt is committed together with its effect.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use concierge_ports::inbound::panel_query::Receipt;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::error::{StoreError, StoreResult};
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::traits::{Commits, Store};
use concierge_ports::why;
use serde_json::json;

use crate::concierge::{Concierge, Ports};
use crate::text;

fn stored_as(key: &str) -> String {
    format!("receipt:{}", text::digest(key))
}

/// A request may first store its files, or renew the list of models and its alert. That is not yet its effect.
fn is_effect(write: &Write) -> bool {
    matches!(
        write,
        Write::InsertTicket(_)
            | Write::UpdateTicket(_)
            | Write::PutInstallation(_)
            | Write::UpdateOutbound(_)
            | Write::PutSchedule(_)
            | Write::RemoveSchedule(_)
            | Write::Replace { .. }
    )
}

fn receipt_for(change: &Change) -> Receipt {
    let filed = change.writes.iter().find_map(|write| match write {
        Write::InsertTicket(ticket) => Some(ticket.id.clone()),
        _ => None,
    });
    Receipt { filed }
}

/// The commits of one request.
struct Receipted {
    store: Arc<dyn Store>,
    commits: Arc<dyn Commits>,
    stored_as: String,
    has_taken_effect: AtomicBool,
}

#[async_trait]
impl Commits for Receipted {
    async fn commit(&self, mut change: Change) -> StoreResult<()> {
        if self.has_taken_effect.load(Ordering::SeqCst) || !change.writes.iter().any(is_effect) {
            return self.commits.commit(change).await;
        }
        // The guard alone would be a conflict, after which the use case would try again and again.
        if self.store.remembered(&self.stored_as).await?.is_some() {
            return Err(StoreError::Failed(why::request_done_already().english()));
        }
        let value = json!(receipt_for(&change)).to_string();
        change.writes.push(Write::Replace { key: self.stored_as.clone(), before: None, value });
        self.commits.commit(change).await?;
        self.has_taken_effect.store(true, Ordering::SeqCst);
        Ok(())
    }

    async fn prune(&self, until: Timestamp, remove: bool) -> StoreResult<Pruned> {
        self.commits.prune(until, remove).await
    }
}

impl Concierge {
    pub(super) fn with_receipt(&self, key: &str) -> Self {
        let commits = Arc::new(Receipted {
            store: self.ports.store.clone(),
            commits: self.ports.commits.clone(),
            stored_as: stored_as(key),
            has_taken_effect: AtomicBool::new(false),
        });
        let ports = Ports { commits, ..self.ports.clone() };
        Self { secret_memory: self.secret_memory.clone(), ..Self::new(ports, self.settings.clone()) }
    }

    pub(super) async fn stored_receipt(&self, key: &str) -> Result<Option<Receipt>, Error> {
        let stored = self.store().remembered(&stored_as(key)).await?;
        Ok(stored.and_then(|text| serde_json::from_str(&text).ok()))
    }
}
