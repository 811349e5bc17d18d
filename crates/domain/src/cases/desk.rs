//! The inbound ports, each handed to its use case.

use async_trait::async_trait;
use concierge_ports::{
    Ask, Asked, Audience, Caller, Condition, Desk, Error, Excerpt, HarnessSignals, NewReport, Permission, Read,
    Reported, Sent, TicketId, Write,
};

use super::Concierge;

#[async_trait]
impl Desk for Concierge {
    async fn admit(&self, caller: &Caller, audience: Audience) -> Result<(), Error> {
        self.check_audience(caller, audience).await
    }

    async fn ask(&self, caller: &Caller, ask: Ask) -> Result<Asked, Error> {
        self.file_ask(caller, &ask).await
    }

    async fn send(&self, caller: &Caller, ticket: &TicketId, text: &str) -> Result<Sent, Error> {
        self.send_follow_up(caller, ticket, text).await
    }

    async fn report(&self, caller: &Caller, report: NewReport) -> Result<Reported, Error> {
        self.take_report(caller, &report).await
    }

    async fn read(&self, caller: &Caller, read: Read) -> Result<Excerpt, Error> {
        self.read_reference(caller, &read).await
    }

    async fn take_progress(&self, caller: &Caller) -> Result<Vec<serde_json::Value>, Error> {
        self.ride_along(caller).await
    }
}

#[async_trait]
impl HarnessSignals for Concierge {
    async fn condition(&self, condition: Condition, problem: Option<String>) -> Result<(), Error> {
        let why: &str = condition.into();
        let is_unconfined = self.settings.worker_permission == Permission::DangerFullAccess;
        let problem = problem.filter(|_| !(condition == Condition::Sandbox && is_unconfined));
        let id = format!("{why}:{}", self.settings.host);
        let mut draft = self.draft();
        match problem {
            Some(detail) => draft.raise(id, why, detail),
            None => draft.write(Write::ClearAlert(id)),
        }
        self.commit(draft).await
    }
}
