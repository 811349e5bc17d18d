//! The secrets that this host knows, and keeping them out of what it says.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::{SourceId, TicketId};
use concierge_ports::records::source::Source;
use secrecy::SecretString;

use crate::concierge::Concierge;
use crate::text::scrub;

impl Concierge {
    pub(crate) async fn secret(&self, source: &Source) -> Result<Option<SecretString>, String> {
        let config = source.common();
        match (config.token_file, config.token_env) {
            (Some(path), _) => self.ports.secrets.in_file(&path).await.map(Some),
            (None, Some(name)) => self.ports.secrets.in_variable(&name).await.map(Some),
            (None, None) => Ok(None),
        }
    }

    /// Every configured secret that can be read.
    pub(crate) async fn known_secrets(&self) -> Result<Vec<SecretString>, Error> {
        self.secrets_but(None).await
    }

    /// The same without that of one Source, which the caller has already.
    pub(crate) async fn secrets_but(&self, own: Option<&SourceId>) -> Result<Vec<SecretString>, Error> {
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

    /// The text without secrets and without any host's paths: the one that sends it need not be the one that wrote it.
    pub(crate) async fn for_outside(
        &self,
        secrets: &[SecretString],
        id: &TicketId,
        text: &str,
    ) -> Result<String, Error> {
        let of_hosts = self.store().hosts().await?.into_iter().flat_map(|host| host.state.local_paths);
        let paths: Vec<_> = of_hosts.chain(self.settings.local_paths.iter().cloned()).collect();
        let directory = self.store().ticket(id).await?.and_then(|ticket| ticket.state.directory);
        let (mut text, directory) = (text.to_owned(), directory.unwrap_or_else(|| self.ports.workspace.directory(id)));
        scrub::secrets(secrets, &mut text);
        Ok(scrub::paths(directory.trim_end_matches(['/', '\\']), &paths, &text))
    }
}
