//! The watchdog's check of the database, the disk and the Sources.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::installation::Pulse;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why;
use serde_json::{Value, json};

use crate::change::notice_body::DatabaseHealth;
use crate::concierge::Concierge;
use crate::supervision::watchdog;

impl Concierge {
    pub(crate) async fn health(&self) -> DatabaseHealth {
        match self.store().ping().await {
            Ok(Pulse { tickets, location }) => {
                DatabaseHealth { ok: true, integrity: "ok".into(), tickets: Some(tickets), db_path: Some(location) }
            }
            Err(error) => DatabaseHealth { ok: false, integrity: error.to_string(), tickets: None, db_path: None },
        }
    }

    fn watchdog_key(&self) -> String {
        format!("watchdog:{}", self.settings.host)
    }

    pub(crate) async fn last_watchdog(&self) -> Result<Option<Value>, Error> {
        Ok(self.store().remembered(&self.watchdog_key()).await?.and_then(|text| serde_json::from_str(&text).ok()))
    }

    /// Checks the database, the disk and the Sources if that is due. Returns when the next check is due.
    pub(crate) async fn check_health(&self) -> Result<Timestamp, Error> {
        let last = self.last_watchdog().await?.and_then(|last| last["at"].as_i64()).unwrap_or_default();
        let mut draft = self.draft();
        let due = watchdog::due(&self.settings, Timestamp(last), draft.now);
        if draft.now < due {
            return Ok(due);
        }
        let health = self.health().await;
        let alert = format!("database:{}", self.settings.host);
        if health.ok {
            draft.write(Write::ClearAlert(alert));
        } else {
            draft.raise(alert, "unhealthy", why::database_unhealthy(format!("{:?}", health.integrity)));
        }
        self.check_disk(&mut draft).await;
        self.check_sources(&mut draft).await?;
        let running = self.store().tickets(TicketQuery::Running(self.settings.host.clone()), u32::MAX).await?;
        let demanded = running.iter().filter(|ticket| ticket.state.watch.demand.is_some());
        let findings: Vec<_> = demanded.take(2).map(watchdog::finding).collect();
        let value = json!({"at": draft.now, "health": health, "findings": findings, "slots": self.slots().await?});
        draft.write(Write::Remember { key: self.watchdog_key(), value: value.to_string() });
        let next = draft.now + self.settings.watchdog_interval;
        self.commit(draft).await.map(|()| next)
    }
}
