//! The secrets that this host knows, and keeping them out of what it says.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::source::{Access, SecretPlace, Source};
use concierge_ports::why::{Locale, Why};
use secrecy::SecretString;

use crate::concierge::Concierge;
use crate::text::redactor::Redactor;
use crate::text::scrub;
use crate::text::secrets::KnownSecrets;

/// What this process has read, so that a secret stays hidden while its file cannot be read.
#[derive(Clone, Default)]
pub struct SecretMemory(Arc<Mutex<Arc<KnownSecrets>>>);

impl SecretMemory {
    fn lock(&self) -> MutexGuard<'_, Arc<KnownSecrets>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn recall(&self) -> Arc<KnownSecrets> {
        self.lock().clone()
    }

    fn learn(&self, place: String, secret: SecretString) {
        Arc::make_mut(&mut self.lock()).learn(place, secret);
    }
}

fn place_of(source: &Source) -> String {
    format!("source:{}", source.id)
}

impl Concierge {
    pub(crate) async fn secret(&self, source: &Source) -> Result<Option<SecretString>, Why> {
        let config = source.common();
        let secret = match (config.token_file, config.token_env) {
            (Some(path), _) => self.ports.secrets.in_file(&path).await?,
            (None, Some(name)) => self.ports.secrets.in_variable(&name).await?,
            (None, None) => return Ok(None),
        };
        self.secret_memory.learn(place_of(source), secret.clone());
        Ok(Some(secret))
    }

    fn further_secrets(&self, source: &Source) -> Vec<(&'static str, SecretPlace)> {
        self.kind(&source.kind).map(|kind| kind.secrets(source)).unwrap_or_default()
    }

    /// Every file and variable that holds a configured secret.
    pub(crate) fn secret_places(&self, sources: &[Source]) -> Vec<SecretPlace> {
        let of_destinations = self.settings.notify.iter().flat_map(|each| each.secret.iter().chain([&each.url]));
        let mut places: Vec<_> = of_destinations.chain(&self.settings.database_password).cloned().collect();
        for source in sources {
            let config = source.common();
            places.extend(config.token_file.map(SecretPlace::File));
            places.extend(config.token_env.map(SecretPlace::Variable));
            places.extend(self.further_secrets(source).into_iter().map(|(_, place)| place));
        }
        places
    }

    /// Reads the secrets that a Source has besides its token.
    pub(crate) async fn named_secrets(&self, source: &Source) -> Result<BTreeMap<&'static str, SecretString>, Why> {
        let mut secrets = BTreeMap::new();
        for (name, place) in self.further_secrets(source) {
            secrets.insert(name, self.ports.secrets.at(&place).await?);
        }
        Ok(secrets)
    }

    /// Reads every configured secret afresh.
    pub(crate) async fn known_secrets(&self) -> Result<Arc<KnownSecrets>, Error> {
        self.known_secrets_after(None).await
    }

    /// As `known_secrets`, for a caller that has just read the secret of one Source.
    pub(crate) async fn known_secrets_after(&self, read: Option<&Access>) -> Result<Arc<KnownSecrets>, Error> {
        let memory = &self.secret_memory;
        let sources = self.store().sources().await?;
        let of_destinations = self.settings.notify.iter().flat_map(|each| each.secret.iter().chain([&each.url]));
        let named = sources.iter().flat_map(|source| self.further_secrets(source)).map(|(_, place)| place);
        for place in of_destinations.chain(&self.settings.database_password).cloned().chain(named).collect::<Vec<_>>() {
            if let Ok(secret) = self.ports.secrets.at(&place).await {
                memory.learn(format!("{place:?}"), secret);
            }
        }
        let mut unreadable = Vec::new();
        for source in sources {
            if let Some(token) = source.config["token"].as_str() {
                memory.learn(format!("stored:{}", source.id), token.into());
            }
            if let Some(access) = read.filter(|access| access.source.id == source.id) {
                if let Some(secret) = &access.secret {
                    memory.learn(place_of(&source), secret.clone());
                }
            } else if self.secret(&source).await.is_err() {
                unreadable.extend(source.token_fingerprint);
            }
        }
        Arc::make_mut(&mut memory.lock()).fingerprints = unreadable;
        Ok(memory.recall())
    }

    pub(crate) async fn redactor(&self, locale: Locale) -> Result<Redactor, Error> {
        Ok(Redactor { secrets: self.known_secrets().await?, locale })
    }

    /// Blanks the configured secrets. Every text from a caller must pass through this before it is used.
    pub(crate) async fn scrub<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) -> Result<(), Error> {
        let known = self.known_secrets().await?;
        for text in texts {
            scrub::secrets(&known, text);
        }
        Ok(())
    }

    pub(crate) async fn scrubbed(&self, text: &str) -> Result<String, Error> {
        Ok(scrub::without_secrets(&*self.known_secrets().await?, text))
    }

    pub(crate) async fn scrubbed_why(&self, why: &Why) -> Result<Why, Error> {
        let known = self.known_secrets().await?;
        Ok(why.map_quotes(&|quote| scrub::without_secrets(&known, quote)))
    }
}
