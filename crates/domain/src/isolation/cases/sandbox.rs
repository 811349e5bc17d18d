//! Loading what decides a sandbox.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::sandbox::{Sandbox, Subject};
use concierge_ports::records::grant::Grant;
use concierge_ports::records::ticket::Ticket;
use serde_json::json;

use crate::concierge::Concierge;
use crate::isolation::policy::{self, Facts};
use crate::ticket::{grants, messages, outside};

/// How many hosts are remembered for a project. A `setup` that keeps calling new hosts must not grow the list without
/// end.
const SETUP_HOSTS: usize = 200;

impl Concierge {
    pub(crate) async fn sandbox_of(&self, Subject { ticket: id, command }: &Subject) -> Result<Sandbox, Error> {
        let (settings, workspace) = (&self.settings, &self.ports.workspace);
        let ticket = self.store().ticket(id).await?;
        let is_on_base = command.as_ref().is_some_and(|command| command.is_on_base);
        let is_outside = match &ticket {
            Some(ticket) => self.is_outside(ticket).await?,
            None => !is_on_base,
        };
        let name = match command {
            Some(command) => command.project.as_deref(),
            None => ticket.as_ref().and_then(|it| it.state.checkout.as_ref()).map(|it| it.project.as_str()),
        };
        let project = settings.projects.iter().find(|(known, _)| name.is_some_and(|it| it.eq_ignore_ascii_case(known)));
        let mut grants: Vec<_> = grants::configured(settings, name).cloned().collect();
        grants.extend(ticket.iter().flat_map(|ticket| ticket.state.grants.clone()));
        if let Some(name) = name {
            grants.extend(self.setup_hosts(name).await?.unwrap_or_default());
        }
        // A check must pass with nothing but its own copy, and other Tickets use that copy after it.
        let earlier = ticket.iter().filter(|_| command.is_none()).flat_map(outside::builds_on);
        Ok(policy::sandbox(&Facts {
            settings,
            project: project.map(|(_, project)| project),
            is_outside,
            is_setup_on_base: is_on_base && command.as_ref().is_some_and(|command| command.is_setup),
            needs_full_isolation: is_outside && ticket.is_some() && !self.isolation().await?.is_accepted(),
            directory: command.as_ref().map_or_else(|| workspace.directory(id), |command| command.directory.clone()),
            annex: command.as_ref().map_or_else(|| workspace.annex(id), |command| command.annex.clone()),
            given: earlier.flat_map(|id| [workspace.directory(id), workspace.annex(id)]).collect(),
            grants,
            secrets: self.secret_places(&self.store().sources().await?),
        }))
    }

    /// Whether the Ticket is from outside. If its row does not say yet, that follows from its messages and the Tickets
    /// that it builds on.
    pub(crate) async fn is_outside(&self, ticket: &Ticket) -> Result<bool, Error> {
        let mut waiting = vec![ticket.clone()];
        let mut seen = BTreeSet::new();
        while let Some(ticket) = waiting.pop() {
            if outside::is_outside(&ticket) {
                return Ok(true);
            }
            if ticket.state.is_outside.is_some() {
                continue;
            }
            let told = self.store().messages(&ticket.id, u32::MAX).await?;
            if told.iter().any(|message| message.role == messages::SOURCE) {
                return Ok(true);
            }
            for id in outside::builds_on(&ticket).filter(|id| seen.insert((*id).clone())) {
                waiting.extend(self.store().ticket(id).await?);
            }
        }
        Ok(false)
    }

    /// The key has the repository's path, as the download caches do. A renamed project keeps its caches, so its `setup`
    /// would call no host, and a new list would stay empty.
    fn setup_hosts_key(&self, name: &str) -> String {
        let project = self.settings.projects.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        format!("setup-hosts:{}", project.map_or(name, |(_, project)| &project.path))
    }

    /// What the project's `setup` has reached on its base. `None` if it has never passed there.
    pub(crate) async fn setup_hosts(&self, project: &str) -> Result<Option<Vec<Grant>>, Error> {
        let stored = self.store().remembered(&self.setup_hosts_key(project)).await?;
        Ok(stored.and_then(|text| serde_json::from_str(&text).ok()))
    }

    /// Earlier hosts stay, since a `setup` with warm caches calls only some of those that it needs. Returns all.
    pub(crate) async fn add_setup_hosts(&self, project: &str, reached: &[Grant]) -> Result<Vec<Grant>, Error> {
        let known = self.setup_hosts(project).await?;
        let mut all = known.clone().unwrap_or_default();
        all.extend(reached.iter().filter(|each| known.iter().flatten().all(|other| other != *each)).cloned());
        all.drain(..all.len().saturating_sub(SETUP_HOSTS));
        if known.as_ref() != Some(&all) {
            let mut draft = self.draft();
            draft.remember(self.setup_hosts_key(project), json!(all).to_string());
            self.commit(draft).await?;
        }
        Ok(all)
    }
}
