//! The one way out for text: replies, statuses, files, pull requests, merge commits and notifications.
//!
//! What a model says is screened twice. The first time is as it comes in, because nothing has been cut yet, and because
//! only the Ticket's own host has its `copy` files. The second is as it leaves, whoever wrote it and whenever.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Ticket;

use crate::change::draft::Draft;
use crate::change::leak;
use crate::concierge::Concierge;
use crate::text::screen::Screen;
use crate::text::scrub;

impl Concierge {
    /// Reads the configured secrets, and the `copy` files of all of this host's projects, afresh. None of it is kept.
    pub(crate) async fn screen(&self) -> Result<Screen, Error> {
        let mut screen = Screen { configured: self.known_secrets().await?, ..Screen::default() };
        for project in self.settings.projects.values().filter(|project| !project.copy.is_empty()) {
            let files = self.ports.secrets.copied_from(project).await.map_err(Error::Unavailable)?;
            for file in &files {
                screen.copied.learn(file);
            }
        }
        Ok(screen)
    }

    /// As `screen`, with the `copy` files in the Ticket's clone too, since the operator's may have changed after they
    /// were copied.
    pub(crate) async fn screen_for(&self, id: &TicketId) -> Result<Screen, Error> {
        let mut screen = self.screen().await?;
        let directory = self.ports.workspace.directory(id);
        let files = self.ports.secrets.copied_into(&directory).await.map_err(Error::Unavailable)?;
        for file in &files {
            screen.copied.learn(file);
        }
        Ok(screen)
    }

    /// Blanks secrets in what a Ticket's worker or reviewer hands in. The operator is alerted if those words can leave
    /// this machine.
    pub(crate) async fn screen_words<'a>(
        &self,
        id: &TicketId,
        texts: impl IntoIterator<Item = &'a mut String>,
    ) -> Result<(), Error> {
        let screen = self.screen_for(id).await?;
        let kinds: BTreeSet<_> = texts.into_iter().flat_map(|text| screen.blank(text)).collect();
        if kinds.is_empty() {
            return Ok(());
        }
        let state = self.ticket(id).await?.state;
        let mut draft = self.draft();
        let project = state.checkout.and_then(|checkout| self.settings.projects.get(&checkout.project));
        let can_leave = state.reply_to.is_some()
            || project.is_some_and(|project| project.pull_requests)
            || !self.settings.notify.is_empty();
        for kind in &kinds {
            leak::log_blanked(&mut draft, id, kind);
            if can_leave {
                leak::raise_blanked(&mut draft, id, kind);
            }
        }
        self.commit(draft).await
    }

    /// The text without secrets and without any host's paths: the one that sends it need not be the one that wrote it.
    /// The operator is told of a secret before the text goes.
    pub(crate) async fn for_outside(
        &self,
        screen: &Screen,
        id: Option<&TicketId>,
        text: &str,
    ) -> Result<String, Error> {
        let mut text = text.to_owned();
        let kinds = screen.blank(&mut text);
        // A text with no Ticket is one of our own alerts or questions.
        if let Some(id) = id {
            for kind in &kinds {
                let raise = |draft: &mut Draft| {
                    leak::log_blanked(draft, id, kind);
                    leak::raise_blanked(draft, id, kind);
                };
                self.alert_once(&leak::blanked_alert(id, kind), raise).await?;
            }
        }
        let of_hosts = self.store().hosts().await?.into_iter().flat_map(|host| host.state.local_paths);
        let paths: Vec<_> = of_hosts.chain(self.settings.private_paths()).collect();
        let stored = self.ticket_if_any(id).await?.and_then(|ticket| ticket.state.directory);
        let workspace = &self.ports.workspace;
        let directory = stored.unwrap_or_else(|| id.map_or_else(|| workspace.root(), |id| workspace.directory(id)));
        Ok(scrub::paths(directory.trim_end_matches(['/', '\\']), &paths, &text))
    }

    /// The Ticket that an outgoing text is about, if it is about one.
    pub(crate) async fn ticket_if_any(&self, id: Option<&TicketId>) -> Result<Option<Ticket>, Error> {
        match id {
            Some(id) => Ok(self.store().ticket(id).await?),
            None => Ok(None),
        }
    }

    /// Raises the alert only the first time. Each attempt to send finds the secret again, and must not bring back an
    /// alert that was dismissed.
    pub(crate) async fn alert_once(&self, alert: &str, raise: impl FnOnce(&mut Draft)) -> Result<(), Error> {
        let key = format!("told:{alert}");
        if self.store().remembered(&key).await?.is_some() {
            return Ok(());
        }
        let mut draft = self.draft();
        raise(&mut draft);
        draft.remember(key, draft.now.0.to_string());
        self.commit(draft).await
    }
}
