//! Whether a Source can be used, and with which secret. If anything is unclear, it cannot.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::source_kind::{EVENT_BYTES, Scope, SourceKind};
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::source::{Access, Source, problem_alert};
use concierge_ports::store::change::Write;
use concierge_ports::why::{self, Why};
use serde_json::Value;

use crate::change::draft::Draft;
use crate::concierge::{Concierge, endpoint};

impl Concierge {
    pub(crate) async fn source(&self, id: &SourceId) -> Result<Option<Source>, Error> {
        Ok(self.store().sources().await?.into_iter().find(|source| source.id == *id))
    }

    pub fn kind(&self, name: &str) -> Result<&dyn SourceKind, Why> {
        let kind = self.ports.kinds.iter().find(|kind| kind.name() == name);
        kind.map(|kind| &**kind).ok_or_else(|| why::no_such_kind(format!("{name:?}")))
    }

    pub(crate) fn scope(&self, source: &Source, address: &Value) -> Scope {
        self.kind(&source.kind).map_or(Scope::Out("out_of_scope"), |kind| kind.scope(source, address))
    }

    pub(crate) fn is_in_scope(&self, source: &Source, address: &Value) -> bool {
        !matches!(self.scope(source, address), Scope::Out(_))
    }

    pub(crate) fn endpoint(&self, source: &Source) -> Option<String> {
        self.kind(&source.kind).ok()?.endpoint(source)
    }

    /// Checks the Source, and reads its secret. An error says how to mend it.
    pub(crate) async fn access(&self, source: Source) -> Result<Access, Why> {
        self.kind(&source.kind)?.check(&source)?;
        let endpoint = self.endpoint(&source);
        endpoint.as_deref().map(endpoint::check).transpose()?;
        if source.config.get("token").is_some_and(|token| !token.is_null()) {
            return Err(why::source_token_in_database());
        }
        let secret = self.secret(&source).await?;
        if secret.is_none() && (source.common().has_token || endpoint.is_none()) {
            return Err(why::source_token_missing());
        }
        self.named_secrets(&source).await?;
        Ok(Access { source, secret })
    }

    /// Shows the operator each enabled Source that cannot be used.
    pub(crate) async fn check_sources(&self, draft: &mut Draft<'_>) -> Result<(), Error> {
        // Reading the secrets now lets every later Draft scrub them.
        self.known_secrets().await?;
        // Only the leader checks. Each host has its own secret files, so two could keep raising and clearing one alert.
        if !self.leads().await? {
            return Ok(());
        }
        for source in self.store().sources().await?.into_iter().filter(|source| source.enabled) {
            let id = source.id.clone();
            let alert = problem_alert(&source.id);
            match self.access(source).await {
                Ok(_) => draft.write(Write::ClearAlert(alert)),
                Err(problem) => draft.raise(alert, "source-unusable", why::source_unusable(id, problem)),
            }
        }
        Ok(())
    }

    /// The largest body that any of the endpoints takes.
    pub async fn body_limit(&self) -> Result<usize, Error> {
        let sources = self.store().sources().await?;
        Ok(sources
            .iter()
            .filter_map(|source| Some(self.kind(&source.kind).ok()?.body_limit(source)))
            .fold(EVENT_BYTES, usize::max))
    }

    /// The paths on which the Harness is to hand requests to us. A Source that cannot be used keeps its path, so
    /// that it can say so.
    pub async fn endpoints(&self) -> Result<Vec<String>, Error> {
        let sources = self.store().sources().await?;
        let paths = sources.iter().filter(|source| source.enabled).filter_map(|source| self.endpoint(source));
        Ok(paths.filter(|path| endpoint::check(path).is_ok()).collect())
    }
}
