//! What has to happen before anything else: taking over an older database, and picking up interrupted work.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::incident::{Certainty, Service};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Status;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why;

use crate::change::preview;
use crate::concierge::{Concierge, retrying};
use crate::outages::{incident, waiting};
use crate::supervision::budget;
use crate::ticket::machine::Event;
use crate::ticket::{filing, holds, machine, model};

const ADOPTED_AT_ONCE: u32 = 200;

impl Concierge {
    /// Completes the Tickets and Sources that the JavaScript plugin wrote, and reads the added projects. Run it before
    /// any other use case.
    pub async fn adopt(&self) -> Result<(), Error> {
        self.refresh_projects().await?;
        while retrying(|| self.adopt_some()).await? {}
        self.link_stored_results().await?;
        retrying(|| self.adopt_sources()).await
    }

    async fn adopt_some(&self) -> Result<bool, Error> {
        let mut tickets = self.store().tickets(TicketQuery::Unadopted, ADOPTED_AT_ONCE).await?;
        let mut draft = self.draft();
        for ticket in &mut tickets {
            let request = self.request_of(ticket).await?;
            let messages = self.store().messages(&ticket.id, u32::MAX).await?;
            filing::adopt(&mut draft, ticket, &request, &messages);
        }
        self.commit(draft).await?;
        Ok(!tickets.is_empty())
    }

    /// Briefs again the workers that were running when the engine last stopped. Run it before the duties.
    pub async fn recover(&self) -> Result<(), Error> {
        retrying(|| async {
            let host = &self.settings.host;
            let mut global = self.global_state().await?;
            let slots = self.store().slots(host).await?;
            let mut open = self.store().tickets(TicketQuery::Open, u32::MAX).await?;
            open.retain(|ticket| ticket.host.as_ref().is_none_or(|own| own == host));
            let mut draft = self.draft();
            draft.write(Write::ResetTallies(host.clone()));
            // No preview outlives its engine, so its link must not be handed out until its next look.
            for effect in self.store().lane_heads(host).await? {
                if let Action::Preview { ticket } = &effect.action {
                    preview::look_now(&mut draft, &self.ticket(ticket).await?);
                }
            }
            self.check_sources(&mut draft).await?;
            incident::forget_legacy_outage(&mut draft, &mut global.installation);
            let is_back = |name: &str| incident::has_project(&self.settings, name);
            incident::end_for_returned_projects(&mut draft, &mut global.installation, is_back);
            // The time for which the engine was down is no running time.
            for ticket in &mut open {
                ticket.state.watch.probed_at = draft.now;
            }
            let (mut stale, fresh): (Vec<_>, Vec<_>) =
                open.into_iter().partition(|ticket| holds::is_stale(&self.settings, ticket, draft.now));
            holds::put_stale(&mut draft, &mut stale);
            let mut resumed = 0;
            for mut ticket in fresh.into_iter().filter(|ticket| ticket.status() == Status::Running) {
                draft.log(LogKind::TicketRecovered, &ticket.id, why::host_restart());
                ticket.state.errors = 0;
                holds::put_general(&mut draft, &mut ticket, &global);
                budget::enforce(&mut draft, &mut ticket, &global);
                let model = Service::Model(model::current(&ticket).cloned().unwrap_or_default());
                if !waiting::if_project_is_missing(&mut draft, &mut global.installation, &mut ticket)
                    && let Some(incident) = waiting::blocking_incident(&global.installation, host, &model, &ticket)
                    && incident.certainty == Certainty::Certain
                {
                    waiting::join(&mut draft, &mut ticket, incident);
                }
                // The worker may have outlived the engine, so it keeps its slot instead of queueing for one.
                if ticket.holds().is_empty() && slots.contains(&ticket.id) && resumed < self.settings.concurrency {
                    resumed += 1;
                    let background = self.background(&ticket).await?;
                    machine::apply(&mut draft, &mut ticket, Event::Restarted(&background));
                } else {
                    machine::apply(&mut draft, &mut ticket, Event::Requeued(StopManner::AtOnce));
                }
            }
            self.commit_under(draft, &global).await
        })
        .await
    }

    /// Stores a text for another process, such as the config that the CLI is to use.
    pub async fn remember(&self, key: &str, value: String) -> Result<(), Error> {
        let mut draft = self.draft();
        if self.store().remembered(key).await?.as_ref() != Some(&value) {
            draft.write(Write::Remember { key: key.into(), value });
        }
        self.commit(draft).await
    }
}
