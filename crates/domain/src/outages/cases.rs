//! Trials, and the release of the Tickets that waited for them.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::SessionId;
use concierge_ports::records::incident::{Certainty, Service};
use concierge_ports::records::installation::Installation;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::concierge::agenda::{Agenda, Job, Work};
use crate::concierge::{Concierge, peers, retrying};
use crate::models::catalogue::Catalogue;
use crate::outages::incident::{self, Calls, Failure};
use crate::outages::waiting;
use crate::ticket::model;

/// How many Tickets one step releases. The step's commit triggers the next step.
const AT_ONCE: usize = 200;

impl Concierge {
    /// Whether calls to the default model, as by a Router or the assessor, should wait until a trial has passed.
    pub(crate) async fn is_default_model_down(&self, installation: &Installation) -> bool {
        let host = &self.settings.host;
        incident::is_model_down(installation, host)
            && self.default_model().await.ok().is_none_or(|name| {
                let ongoing = incident::ongoing(installation, host, &Service::Model(name));
                ongoing.is_some_and(|incident| incident.certainty != Certainty::Doubted)
            })
    }

    pub(crate) async fn due_trials(&self) -> Result<Agenda, Error> {
        let mut installation = self.store().installation().await?;
        let mut agenda = Agenda::default();
        let mut draft = self.draft();
        for each in installation.state.ongoing_on(&self.settings.host).cloned().collect::<Vec<_>>() {
            match incident::due(&each.outage, draft.now) {
                due if due > draft.now => agenda.no_later_than(Some(due)),
                _ => {
                    let attempt = format!("{}/{}", each.outage.failed_at.0, each.outage.failures);
                    agenda.jobs.push(Job::new(
                        &format!("trial:{:?}", each.service),
                        attempt,
                        Work::Trial(each.service.clone()),
                    ));
                }
            }
            match incident::slow_at(&each, draft.now) {
                Some(at) if at <= draft.now => incident::trial_is_slow(&mut draft, &mut installation, &each.service),
                later => agenda.no_later_than(later),
            }
        }
        self.commit(draft).await.map(|()| agenda)
    }

    pub(crate) async fn try_service(&self, service: &Service) -> Result<(), Error> {
        let is_needed = match service {
            Service::Model(name) => self.is_model_needed(service, name).await?,
            Service::Remote(_) | Service::Project(_) => !self.waiting_for(service).await?.is_empty(),
        };
        let failure = if is_needed { self.trial(service).await? } else { None };
        retrying(|| async {
            let mut installation = self.store().installation().await?;
            let mut draft = self.draft();
            let Some(ongoing) = incident::ongoing(&installation, &self.settings.host, service) else { return Ok(()) };
            let was_no_outage = is_needed && ongoing.certainty == Certainty::Undecided;
            match &failure {
                Some(failure) => incident::trial_failed(&mut draft, &mut installation, service, failure),
                None => self.end_incident(&mut draft, &mut installation, service, was_no_outage).await?,
            }
            self.commit(draft).await
        })
        .await
    }

    /// Whether anything still needs the model. It first releases the Tickets that had it only as the default, if the
    /// default has changed.
    async fn is_model_needed(&self, service: &Service, name: &str) -> Result<bool, Error> {
        let is_default = name == self.default_model().await?;
        if is_default && model::all_configured(&self.settings).next().is_none() {
            return Ok(true);
        }
        self.fresh_catalogue().await?;
        retrying(|| async {
            let mut draft = self.draft();
            let mut is_needed = is_default;
            for mut ticket in self.waiting_for(service).await? {
                let list = self.model_by_default(&ticket).await?;
                if model::is_tentative(&ticket) && list != name && model::first_for(&ticket, &list) != name {
                    model::set_current(&mut ticket, None);
                    waiting::release(&mut draft, &mut ticket);
                } else {
                    is_needed = true;
                }
            }
            self.commit(draft).await.map(|()| is_needed)
        })
        .await
    }

    /// Makes a trial call. A provider may know a name that the Harness does not list, so only a name from the config
    /// fails without a call.
    async fn try_model(&self, name: &str) -> Result<Option<Failure>, Error> {
        let certain = |detail| Failure { detail, retry_after: None, is_inconclusive: false };
        if model::all_configured(&self.settings).any(|(_, written)| written == name)
            && let Err(why) = self.configured_model(name).await?
        {
            return Ok(Some(certain(why)));
        }
        let name = model::names(name).next().unwrap_or(name);
        let Err(error) = self.ports.model.complete(Some(name), &incident::trial_call()).await else { return Ok(None) };
        let offered = Catalogue(self.ports.model.offered().await.unwrap_or_default());
        if offered.0.is_empty() || offered.has(name) {
            return Ok(Some(Failure::from(&error)));
        }
        Ok(Some(certain(why::model_not_offered(offered.choices(&self.settings.prices)))))
    }

    pub(crate) async fn trial(&self, service: &Service) -> Result<Option<Failure>, Error> {
        let certain = |detail| Failure { detail, retry_after: None, is_inconclusive: false };
        let mut failure = match service {
            Service::Model(name) => self.try_model(name).await?,
            Service::Remote(name) => {
                match self.settings.projects.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
                    Some((_, project)) => {
                        self.ports.remotes.probe(project).await.err().map(|error| certain(error.why()))
                    }
                    None => None,
                }
            }
            Service::Project(name) => (!incident::has_project(&self.settings, name)).then(|| certain(Why::default())),
        };
        // A service's error may repeat a secret that it was sent.
        if let Some(failure) = &mut failure {
            failure.detail = self.scrubbed_why(&failure.detail).await?;
        }
        Ok(failure)
    }

    /// Uses a Session's calls as evidence. An answered call that began after the failure ends an incident whose trial
    /// was inconclusive.
    pub(crate) async fn note_model_calls(
        &self,
        model: &Service,
        session: &SessionId,
        calls: Calls,
    ) -> Result<(), Error> {
        retrying(|| async {
            let mut installation = self.store().installation().await?;
            let mut draft = self.draft();
            let Some(ongoing) = incident::ongoing(&installation, &self.settings.host, model) else { return Ok(()) };
            match (ongoing.certainty, ongoing.callers.contains(session)) {
                (Certainty::Doubted, true) if calls.was_answered => {
                    self.end_incident(&mut draft, &mut installation, model, true).await?;
                }
                (Certainty::Undecided | Certainty::Doubted, false) if calls.calls_again => {
                    incident::add_caller(&mut draft, &mut installation, model, session);
                }
                _ => {}
            }
            self.commit(draft).await
        })
        .await
    }

    async fn end_incident(
        &self,
        draft: &mut Draft<'_>,
        installation: &mut Installation,
        service: &Service,
        was_no_outage: bool,
    ) -> Result<(), Error> {
        let failed_trials =
            incident::ongoing(installation, &self.settings.host, service).map_or(0, |it| it.outage.failures);
        if was_no_outage {
            for mut ticket in self.waiting_for(service).await? {
                if ticket.life.wait().is_some_and(|wait| wait.setback.is_some()) {
                    waiting::blame(draft, &mut ticket, failed_trials);
                }
            }
        }
        incident::end(draft, installation, service);
        Ok(())
    }

    async fn waiting_for(&self, service: &Service) -> Result<Vec<Ticket>, Error> {
        let mut held = self.store().tickets(TicketQuery::Holding(service.hold()), u32::MAX).await?;
        held.retain(|ticket| {
            !self.is_elsewhere(ticket) && ticket.life.wait().is_some_and(|wait| wait.service == *service)
        });
        Ok(held)
    }

    /// Releases the Tickets whose service is back. Returns when the next backoff ends.
    pub(crate) async fn end_waits(&self) -> Result<Option<Timestamp>, Error> {
        let mut held = self.store().tickets(TicketQuery::Holding(Hold::Provider), u32::MAX).await?;
        held.extend(self.store().tickets(TicketQuery::Holding(Hold::Project), u32::MAX).await?);
        held.retain(|ticket| !self.is_elsewhere(ticket));
        if held.is_empty() {
            return Ok(None);
        }
        let global = self.global_state().await?;
        let hosts = self.store().hosts().await?;
        let mut draft = self.draft();
        let projects = peers::all_projects(&self.settings, &hosts);
        let is_alone = peers::is_alone(&self.settings, &hosts);
        let now = draft.now;
        let is_down = |ticket: &Ticket| match (ticket.life.wait().map(|wait| &wait.service), &ticket.host) {
            (None, _) => false,
            (Some(Service::Project(name)), None) => !projects.keys().any(|known| known.eq_ignore_ascii_case(name)),
            (Some(Service::Project(name)), Some(_)) => !incident::has_project(&self.settings, name),
            // Another host may be able to take it.
            (Some(_), None) if !is_alone => false,
            (Some(service), _) => incident::ongoing(&global.installation, &self.settings.host, service).is_some(),
        };
        held.retain(|ticket| !is_down(ticket));
        for ticket in held.iter_mut().filter(|ticket| waiting::backoff_end(ticket, now).is_none()).take(AT_ONCE) {
            waiting::release(&mut draft, ticket);
        }
        self.commit_under(draft, &global).await?;
        Ok(held.iter().filter_map(|ticket| waiting::backoff_end(ticket, now)).min())
    }
}
