//! Whether a Source can be used, and with which secret. Whatever is in doubt fails closed.

use concierge_ports::{Access, Error, Scope, Source, SourceId, SourceKind, Write};
use secrecy::SecretString;
use serde_json::Value;

use super::Concierge;
use crate::draft::Draft;
use crate::rules::source;

impl Concierge {
    pub(super) async fn source(&self, id: &SourceId) -> Result<Option<Source>, Error> {
        Ok(self.store().sources().await?.into_iter().find(|source| source.id == *id))
    }

    pub fn kind(&self, name: &str) -> Result<&dyn SourceKind, String> {
        let kind = self.ports.kinds.iter().find(|kind| kind.name() == name);
        kind.map(|kind| &**kind).ok_or_else(|| format!("this version has no kind of Source called {name:?}"))
    }

    pub(super) fn scope(&self, source: &Source, address: &Value) -> Scope {
        self.kind(&source.kind).map_or(Scope::Out("out_of_scope"), |kind| kind.scope(source, address))
    }

    pub(super) fn endpoint(&self, source: &Source) -> Option<String> {
        self.kind(&source.kind).ok()?.endpoint(source)
    }

    /// An error says how to mend the Source.
    pub(super) async fn access(&self, source: Source) -> Result<Access, String> {
        const MEND: &str = "Add it again with `concierge source add` and --token-file, --token-env or --token";
        self.kind(&source.kind)?.check(&source)?;
        let endpoint = self.endpoint(&source);
        endpoint.as_deref().map(source::check_endpoint).transpose()?;
        if source.config.get("token").is_some_and(|token| !token.is_null()) {
            return Err(format!("its token is stored in the database, where none belongs. {MEND}"));
        }
        let secret = self.secret(&source).await?;
        if secret.is_none() && (source.common().has_token || endpoint.is_none()) {
            return Err(format!("it needs a token, and does not say where that is. {MEND}"));
        }
        Ok(Access { source, secret })
    }

    pub(super) async fn secret(&self, source: &Source) -> Result<Option<SecretString>, String> {
        let config = source.common();
        match (config.token_file, config.token_env) {
            (Some(path), _) => self.ports.secrets.in_file(&path).await.map(Some),
            (None, Some(name)) => self.ports.secrets.in_variable(&name).await.map(Some),
            (None, None) => Ok(None),
        }
    }

    /// Every configured secret that can be read.
    pub(super) async fn known_secrets(&self) -> Result<Vec<SecretString>, Error> {
        self.secrets_but(None).await
    }

    /// The same without that of one Source, which the caller has already.
    pub(super) async fn secrets_but(&self, own: Option<&SourceId>) -> Result<Vec<SecretString>, Error> {
        let mut known: Vec<SecretString> = self.settings.notify_url.iter().map(|url| url.as_str().into()).collect();
        if let Some(place) = &self.settings.database_password {
            known.extend(self.ports.secrets.at(place).await);
        }
        for source in self.store().sources().await?.into_iter().filter(|source| Some(&source.id) != own) {
            known.extend(self.secret(&source).await.ok().flatten());
            known.extend(source.config["token"].as_str().map(Into::into));
        }
        Ok(known)
    }

    /// Shows the operator each enabled Source that cannot be used.
    pub(super) async fn check_sources(&self, draft: &mut Draft<'_>) -> Result<(), Error> {
        // Hosts have files of their own, and would otherwise raise and clear one alert in turn.
        if !self.leads().await? {
            return Ok(());
        }
        for source in self.store().sources().await?.into_iter().filter(|source| source.enabled) {
            let (id, alert) = (source.id.clone(), source::problem_alert(&source.id));
            match self.access(source).await {
                Ok(_) => draft.write(Write::ClearAlert(alert)),
                Err(problem) => draft.raise(alert, "source-unusable", format!("Source {id} cannot be used: {problem}")),
            }
        }
        Ok(())
    }

    /// The paths on which the Harness is to hand requests to us. A Source that cannot be used keeps its path, so
    /// that it can say so.
    pub async fn endpoints(&self) -> Result<Vec<String>, Error> {
        let sources = self.store().sources().await?;
        let paths = sources.iter().filter(|source| source.enabled).filter_map(|source| self.endpoint(source));
        Ok(paths.filter(|path| source::check_endpoint(path).is_ok()).collect())
    }
}
