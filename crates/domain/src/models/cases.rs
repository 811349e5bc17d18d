//! Each host stores the list of its Harness's models, so that the command line and the other hosts can check a name.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::cost::ModelLine;
use concierge_ports::outbound::model::OfferedModel;
use concierge_ports::records::ids::HostId;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;
use concierge_ports::why::{self, Why};
use serde_json::json;

use crate::concierge::Concierge;
use crate::models::catalogue::Catalogue;
use crate::ticket::model;

/// The key of a host's stored list of models, which is also the id of its alert about an unknown model.
fn key(host: &HostId) -> String {
    format!("models:{host}")
}

impl Concierge {
    pub(crate) async fn default_model(&self) -> Result<String, Error> {
        let name = self.ports.model.name().await;
        name.map_err(|error| Error::Unavailable(why::no_default_model(error.why())))
    }

    pub(crate) async fn catalogue_of(&self, host: &HostId) -> Result<Catalogue, Error> {
        let stored = self.store().remembered(&key(host)).await?;
        Ok(Catalogue(stored.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()))
    }

    /// Fetches the models from the Harness if that can be reached, and raises an alert if the config names one that it
    /// lacks.
    pub(crate) async fn fresh_catalogue(&self) -> Result<Catalogue, Error> {
        let Settings { host, prices, .. } = &self.settings;
        let (offered, stored) = (self.ports.model.offered().await.unwrap_or_default(), self.catalogue_of(host).await?);
        if offered.is_empty() {
            return Ok(stored);
        }
        let (fresh, mut draft) = (Catalogue(offered), self.draft());
        if fresh.0 != stored.0 {
            draft.remember(key(host), json!(fresh.0).to_string());
        }
        let problem = model::all_configured(&self.settings)
            .find_map(|(key, name)| Some(why::configured_model_missing(key, fresh.find_all(prices, name).err()?)));
        match (problem, self.store().alert(&key(host)).await?) {
            (Some(problem), shown) if shown.as_ref().is_none_or(|alert| alert.detail != problem) => {
                draft.raise(key(host), "unknown-model", problem);
            }
            (None, Some(alert)) => draft.write(Write::ClearAlert(alert.id)),
            _ => {}
        }
        self.commit(draft).await.map(|()| fresh)
    }

    /// The models of all hosts, with this host's first.
    async fn catalogue_of_all(&self) -> Result<Catalogue, Error> {
        let (mut all, hosts) = (self.fresh_catalogue().await?, self.store().hosts().await?);
        for host in hosts.iter().filter(|host| host.id != self.settings.host && !host.state.is_forgotten) {
            let mut theirs = self.catalogue_of(&host.id).await?.0;
            theirs.retain(|model| !all.has(&model.name));
            all.0.extend(theirs);
        }
        Ok(all)
    }

    /// The `provider/model` that the operator means, or a list of those, on any host. An unknown one is refused with the choices.
    pub(crate) async fn choose_model(&self, written: &str) -> Result<String, Error> {
        self.catalogue_of_all().await?.find_all(&self.settings.prices, written).map_err(Error::Invalid)
    }

    pub async fn models(&self) -> Result<Vec<ModelLine>, Error> {
        let line = |OfferedModel { name, description }| ModelLine {
            price: self.settings.prices.get(&name),
            name,
            description,
        };
        Ok(self.catalogue_of_all().await?.0.into_iter().map(line).collect())
    }

    /// The model that a name in the config means on this host, or else why there is none.
    pub(crate) async fn configured_model(&self, written: &str) -> Result<Result<String, Why>, Error> {
        let Settings { host, prices, .. } = &self.settings;
        let stored = self.catalogue_of(host).await?;
        match stored.find_all(prices, written) {
            Ok(list) if model::names(&list).all(|name| stored.has(name)) => Ok(Ok(list)),
            _ => Ok(self.fresh_catalogue().await?.find_all(prices, written)),
        }
    }

    /// The model that the Ticket would get if it had none of its own. A name that the config has wrong stays as it was
    /// written.
    pub(crate) async fn model_by_default(&self, ticket: &Ticket) -> Result<String, Error> {
        match model::configured(&self.settings, ticket) {
            Some(written) => Ok(self.configured_model(written).await?.unwrap_or_else(|_| written.clone())),
            None => self.default_model().await,
        }
    }

    pub(crate) async fn model_of(&self, ticket: &Ticket) -> Result<String, Error> {
        match model::current(ticket) {
            Some(name) => Ok(name.clone()),
            None => Ok(model::first_for(ticket, &self.model_by_default(ticket).await?)),
        }
    }
}
