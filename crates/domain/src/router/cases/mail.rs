//! Getting notices to Routers.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::router::{Notice, Producer, RouterId};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::traits::TicketQuery;

use crate::change::notice;
use crate::concierge::caller::Role;
use crate::concierge::{Concierge, retrying};
use crate::router::mail::{self, Mailbox};
use crate::ticket::allowance;

impl Concierge {
    pub(crate) async fn process_mail(&self, id: &RouterId) -> Result<Option<Timestamp>, Error> {
        let mut router = self.router(id).await?;
        if self.store().lane_head(&id.host, &mail::lane(id)).await?.is_some() {
            return Ok(None);
        }
        let seen = self.ports.sessions.observe(&id.session).await?;
        let global = self.global_state().await?;
        let notices = self.store().waiting_notices(id, notice::PER_MESSAGE).await?;
        let mailbox = Mailbox {
            is_quiet: !self.is_answer_awaited(id, &notices).await?,
            notices,
            progress: self.store().waiting_progress(id, notice::PROGRESS_PER_MESSAGE).await?,
            provider_is_down: self.is_default_model_down(&global.installation).await,
            day_spent_until: allowance::is_day_spent(&self.settings, &global).then_some(global.today.end),
        };
        let mut draft = self.draft();
        let next = mail::process(&mut draft, &mut router, &mailbox, &seen);
        self.commit(draft).await?;
        Ok(next)
    }

    /// This host's own Router also gets the notices that have no other recipient. Somebody waits for its answer only
    /// about a Ticket that was asked for in its chat.
    async fn is_answer_awaited(&self, router: &RouterId, notices: &[Notice]) -> Result<bool, Error> {
        if *router != notice::fallback(&self.settings) {
            return Ok(true);
        }
        // A hold of a provider or a project names no Ticket, and concerns whoever has any that is open.
        if notices.iter().any(|notice| notice.ticket_id.is_none() && notice.producer == Producer::Decision) {
            let open = self.store().tickets(TicketQuery::Open, u32::MAX).await?;
            if open.iter().any(|ticket| ticket.state.filers.contains(router)) {
                return Ok(true);
            }
        }
        for id in notices.iter().filter_map(|notice| notice.ticket_id.as_ref()) {
            if self.store().ticket(id).await?.is_some_and(|ticket| ticket.state.filers.contains(router)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) async fn take_pending_progress(&self, caller: &Caller) -> Result<Vec<serde_json::Value>, Error> {
        let Role::Router(router) = self.role(caller).await? else { return Ok(Vec::new()) };
        retrying(|| async {
            let progress = self.store().waiting_progress(&router, notice::PROGRESS_PER_MESSAGE).await?;
            let mut draft = self.draft();
            notice::take(&mut draft, &progress);
            self.commit(draft).await?;
            Ok(notice::progress_lines(&progress))
        })
        .await
    }
}
