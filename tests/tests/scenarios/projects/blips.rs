//! The database goes away in the middle of a step.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use async_trait::async_trait;
use concierge_domain::Duty;
use concierge_ports::inbound::tools::{NewReport, Tools};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::error::{StoreError, StoreResult};
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::traits::Commits;
use concierge_tests::{ROUTER, worker};

use super::{file, on, world};

/// Loses the next few writes of what a check has taught.
struct Blips(Arc<dyn Commits>, Arc<AtomicU32>);

#[async_trait]
impl Commits for Blips {
    async fn commit(&self, change: Change) -> StoreResult<()> {
        let is_lesson = |write: &Write| matches!(write, Write::Remember { key, .. } if key.starts_with("checks:"));
        if change.writes.iter().any(is_lesson)
            && self.1.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |left| left.checked_sub(1)).is_ok()
        {
            return Err(StoreError::Failed("the connection was lost".into()));
        }
        self.0.commit(change).await
    }

    async fn prune(&self, until: Timestamp, remove: bool) -> StoreResult<Pruned> {
        self.0.prune(until, remove).await
    }
}

#[tokio::test]
async fn they_do_not_count_against_the_ticket_that_is_being_checked() {
    let (mut world, left) = (world(1).await, Arc::new(AtomicU32::new(5)));
    world.ports.commits = Arc::new(Blips(world.ports.commits.clone(), left.clone()));
    world.restart().await;
    let ticket = file(&world, on("tool", "Paint")).await;
    world.repositories.commit(&ticket, "first");
    let report = NewReport {
        ticket_id: ticket.clone(),
        state: ReportState::Done,
        summary: "Done".into(),
        ..NewReport::default()
    };
    world.core.report(&worker(&ticket), report).await.unwrap();

    for blips_left in (0..5).rev() {
        let check = world.step(Duty::Outbox).await.unwrap().jobs.remove(0);
        assert!(world.core.perform(&check).await.is_err());
        assert_eq!((left.load(Ordering::SeqCst), world.ticket(&ticket).await.state.errors), (blips_left, 0));
    }
    world.settle().await;
    assert_eq!(world.heard(ROUTER).await[0]["check"], "passed");
    assert_eq!(world.told(&ticket, ""), 1);
}
