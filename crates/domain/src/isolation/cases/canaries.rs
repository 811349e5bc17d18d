//! Trying the sandbox, and holding outside Tickets where it is incomplete.
//!
//! Only the engine reaches the sandbox, so `doctor` asks for a run with an effect, and reads what that stores.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::isolation::Isolation;
use concierge_ports::records::ids::HostId;
use concierge_ports::records::life::Blocker;
use concierge_ports::records::ticket::{Hold, Permission, Ticket};
use concierge_ports::store::effect::{Action, Effect};
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why;
use serde_json::json;

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, outbox, prompts};
use crate::concierge::{Concierge, retrying};
use crate::ticket::{holds, outside};

const LANE: &str = "canaries";

fn key(host: &HostId) -> String {
    format!("isolation:{host}")
}

impl Concierge {
    pub async fn isolation(&self) -> Result<Isolation, Error> {
        let stored = self.store().remembered(&key(&self.settings.host)).await?;
        Ok(stored.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }

    pub async fn ask_for_canaries(&self) -> Result<(), Error> {
        if self.are_canaries_pending().await? {
            return Ok(());
        }
        let mut draft = self.draft();
        draft.enqueue(self.settings.host.clone(), LANE.into(), Action::TryCanaries);
        self.commit(draft).await
    }

    pub async fn are_canaries_pending(&self) -> Result<bool, Error> {
        Ok(self.store().lane_head(&self.settings.host, LANE).await?.is_some())
    }

    pub(crate) async fn try_canaries(&self, effect: &Effect) -> Result<(), Error> {
        let run = self.ports.canaries.run().await;
        retrying(|| async {
            let mut draft = self.draft();
            if self.is_next(effect).await? {
                outbox::settle(&mut draft, effect);
                let run = Some(run.clone().map_err(|why| draft.scrubbed(&why)));
                self.save_isolation(&mut draft, &Isolation { run, ..self.isolation().await? }).await?;
            }
            self.commit(draft).await
        })
        .await
    }

    /// `concierge accept-isolation`. Only the command line calls this.
    pub async fn accept_isolation(&self) -> Result<Isolation, Error> {
        retrying(|| async {
            let mut isolation = self.isolation().await?;
            let Some(run) = isolation.incomplete() else {
                return Err(Error::Invalid(why::no_isolation_gap()));
            };
            isolation.accepted = Some(run.clone());
            let mut draft = self.draft();
            self.save_isolation(&mut draft, &isolation).await?;
            self.commit(draft).await.map(|()| isolation)
        })
        .await
    }

    /// A decision to hold a Ticket rests on this record, and is guarded by the installation's revision.
    async fn save_isolation(&self, draft: &mut Draft<'_>, isolation: &Isolation) -> Result<(), Error> {
        let mut installation = self.store().installation().await?;
        if *isolation != self.isolation().await? {
            draft.save_installation(&mut installation);
            draft.remember(key(&self.settings.host), json!(isolation).to_string());
        }
        if isolation.holds_outside_work() {
            return Ok(());
        }
        for mut ticket in self.store().tickets(TicketQuery::Holding(Hold::Isolation), u32::MAX).await? {
            holds::lift(draft, &mut ticket, Hold::Isolation);
        }
        Ok(())
    }

    /// Settles whether the Ticket is from outside, and holds it if it may then not run on this host.
    pub(crate) async fn admit_to_sandbox(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        isolation: &Isolation,
    ) -> Result<(), Error> {
        ticket.state.is_outside = Some(self.is_outside(ticket).await?);
        let is_confined = prompts::permission(&self.settings, ticket) != Permission::DangerFullAccess;
        let must_wait = isolation.holds_outside_work() && outside::is_outside(ticket) && is_confined;
        if must_wait && holds::put(draft, ticket, Blocker::Isolation) {
            let body = NoticeBody::IsolationIncomplete {
                subject: (&*ticket).into(),
                note: why::isolation_not_accepted().english(),
            };
            notice::post(draft, ticket, &format!("isolation:{}:{}", ticket.id, ticket.revision), &body);
        }
        Ok(())
    }
}
