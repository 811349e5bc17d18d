//! The trial call that ends an outage of the model's provider.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::model::ModelError;

use crate::concierge::agenda::{Agenda, Job, Work};
use crate::concierge::{Concierge, peers, retrying};
use crate::supervision::outage;

impl Concierge {
    pub(crate) async fn due_trial(&self) -> Result<Agenda, Error> {
        let (standing, now) = (self.store().standing().await?, self.ports.clock.now());
        let mut agenda = Agenda::default();
        let Some(ongoing) = standing.state.ongoing_outage() else { return Ok(agenda) };
        let hosts = self.store().hosts().await?;
        let struck = hosts.iter().find(|host| host.id == ongoing.host && !host.state.is_dead).map(|host| &host.id);
        let is_ours = struck.or_else(|| peers::leader(&hosts)).is_none_or(|host| *host == self.settings.host);
        match Some(ongoing).filter(|_| is_ours).map(|outage| (outage.failures, outage::due(outage, now))) {
            Some((failures, due)) if due <= now => agenda.jobs.push(Job::new("provider", failures, Work::Trial)),
            later => agenda.no_later_than(later.map(|(_, due)| due)),
        }
        Ok(agenda)
    }

    pub(crate) async fn try_provider(&self) -> Result<(), Error> {
        let outcome = self.ports.model.complete(&outage::trial()).await;
        retrying(|| async {
            let mut standing = self.store().standing().await?;
            let mut draft = self.draft();
            match &outcome {
                Err(ModelError::Provider { detail, retry_after }) => {
                    outage::trial_failed(&mut draft, &mut standing, detail, *retry_after);
                }
                Err(error @ ModelError::TimedOut) => {
                    outage::trial_failed(&mut draft, &mut standing, &error.to_string(), None)
                }
                // Even a complaint about our call shows that the provider is back.
                Ok(_) | Err(ModelError::Other(_)) => outage::end(&mut draft, &mut standing),
            }
            self.commit(draft).await
        })
        .await
    }
}
