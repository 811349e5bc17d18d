//! An operator who previews results. Once all has settled, no preview runs or is said to run (invariant 24).

use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::ControlAction;
use concierge_ports::outbound::previews::{PreviewStatus, Previews};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ids::{CommitId, HostId, TicketId};
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::Ticket;

use crate::World;
use crate::engine::{now, pause};
use crate::projects::UnreliableRepositories;
use crate::run::Sim;

fn is_undecided(ticket: &Ticket) -> bool {
    match &ticket.state.landing {
        Some(landing) => matches!(landing.code(), LandingState::Waiting | LandingState::Landing),
        None => ticket.life.claim().is_some(),
    }
}

#[async_trait]
impl Previews for UnreliableRepositories {
    async fn start(
        &self,
        id: &TicketId,
        site: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<PreviewStatus, RepositoryError> {
        self.call(site, self.1.start(id, site, commit)).await
    }

    /// The preview of a decided result is never idle, so that only the decision can have stopped it.
    async fn status(&self, id: &TicketId) -> PreviewStatus {
        pause().await;
        let ticket = now(self.0.store.ticket(id)).unwrap().unwrap();
        let is_idle = self.0.state.lock().unwrap().is_calm && is_undecided(&ticket);
        match self.1.status(id).await {
            PreviewStatus::Running { url, .. } if is_idle => {
                PreviewStatus::Running { url, idle: Duration::from_hours(1) }
            }
            status => status,
        }
    }

    async fn stop(&self, id: &TicketId) {
        pause().await;
        self.1.stop(id).await;
        pause().await;
    }
}

impl Sim {
    /// Starts a preview, or now and then stops it. Returns whether any work waits for a decision.
    pub fn operator_previews(&mut self) -> bool {
        let undecided = self.checker.tickets.values().filter(|ticket| is_undecided(ticket));
        let Some(id) = self.rng.choice(Vec::from_iter(undecided.map(|ticket| ticket.id.clone()))) else { return false };
        let stops = self.rng.u8(..4) == 0;
        self.trace(("previews", &id, stops));
        if stops {
            self.engine.call(true, async move |core| drop(core.stop_preview(&id).await));
        } else {
            self.control(Caller::Operator, ControlAction::Preview, Some(id));
        }
        true
    }
}

pub fn at_the_end(worlds: &[&World], tickets: &[Ticket], retired: Option<&HostId>) {
    for world in worlds.iter().filter(|world| retired != Some(&world.settings.host)) {
        let running = world.repositories.previews().running.clone();
        assert!(running.is_empty(), "invariant 24: these previews still run: {running:?}");
    }
    for Ticket { id, state, .. } in tickets {
        let preview = state.preview.as_ref().filter(|preview| preview.is_active() && retired != Some(&preview.host));
        assert!(preview.is_none(), "invariant 24: {id} still has {preview:?}");
    }
}
