//! `concierge gc`: which old directories and rows may go. In doubt, one stays.

use std::collections::BTreeSet;
use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::Leftover;
use concierge_ports::outbound::workspace::Extent;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::{Need, Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::traits::TicketQuery;

use crate::change::result;
use crate::concierge::Concierge;
use crate::projects::project;
use crate::results::unstored;
use crate::ticket::brief;

impl Concierge {
    /// The directories of Tickets that ended at least `age` ago. With `remove`, those that are not spared are removed.
    pub async fn collect_garbage(&self, age: Duration, remove: bool) -> Result<Vec<Leftover>, Error> {
        let workspace = &self.ports.workspace;
        let before = self.ports.clock.now() - age;
        let needed: BTreeSet<_> =
            self.store().tickets(TicketQuery::Open, u32::MAX).await?.iter().flat_map(builds_on).collect();
        let mut leftovers = Vec::new();
        for id in workspace.tickets().await? {
            let Some(ticket) = self.store().ticket(&id).await? else { continue };
            let Some(ended_at) = ticket.ended_at().filter(|at| *at <= before && !ticket.is_open()) else {
                continue;
            };
            let extent = workspace.measure(&id).await;
            let mut spared = match &extent {
                Err(error) => Some(error.to_string()),
                Ok(_) if self.is_elsewhere(&ticket) => {
                    Some("its Ticket was finished on another host, without it".into())
                }
                Ok(_) if needed.contains(&id) => Some("an open Ticket builds on it".into()),
                Ok(extent) => self.unsaved(&ticket, ended_at, extent).await.map(Into::into),
            };
            if remove && spared.is_none() {
                spared = self
                    .ensure_result_is_stored(&ticket)
                    .await
                    .err()
                    .map(|why| format!("its result is not stored: {why}"));
            }
            if spared.is_none() {
                spared = self.unstored_content(&ticket).await.unwrap_or_else(|error| Some(error.to_string()));
            }
            if remove && spared.is_none() {
                spared = workspace.remove(&id).await.err().map(|error| error.to_string());
            }
            leftovers.push(Leftover {
                path: workspace.directory(&id),
                ticket: id,
                bytes: extent.unwrap_or_default().bytes,
                spared,
            });
        }
        Ok(leftovers)
    }

    /// The filtered Triggers and log rows of at least that age. With `remove`, they are pruned.
    pub async fn prune_history(&self, age: Duration, remove: bool) -> Result<Pruned, Error> {
        Ok(self.ports.commits.prune(self.ports.clock.now() - age, remove).await?)
    }

    /// Says what the directory holds that neither the Ticket's result nor its project's repository does.
    async fn unstored_content(&self, ticket: &Ticket) -> Result<Option<String>, Error> {
        let manifest = match self.store().result(&ticket.id).await?.filter(|stored| !stored.manifest.is_stand_in) {
            Some(stored) => stored.manifest,
            None => self.gather(ticket, None).await?.manifest,
        };
        if unstored::has_unlisted(&manifest) {
            return Ok(Some("it holds files that its result does not list".into()));
        }
        let named = unstored::files(&manifest);
        let gone = self.ports.workspace.missing(&ticket.id, &named).await?;
        if let Some(file) = named.iter().find(|file| !gone.contains(file)) {
            return Ok(Some(format!("it holds the only copy of {file}, which its result could not store")));
        }
        let Some(site) = self.clone_site(ticket).ok().flatten() else { return Ok(None) };
        let work = self.ports.clones.unsaved_work(site).await;
        let work = work.map_err(|error| Error::Unavailable(error.why()))?;
        Ok(work.map(|work| format!("{work} in it has commits that are nowhere else")))
    }

    /// Says why the directory may hold unsaved work. Git may not run there outside the sandbox, so this relies on the
    /// last `done` and on file times.
    async fn unsaved(&self, ticket: &Ticket, ended_at: Timestamp, extent: &Extent) -> Option<&'static str> {
        if ticket.needs.is_some_and(|need| need != Need::Result) {
            return Some("its failure has not been dismissed");
        }
        // Its worker is stopped a moment after a Ticket fails or is cancelled.
        let grace = Duration::from_secs(if ticket.status() == Status::Done { 0 } else { 15 });
        if extent.changed_at > ended_at + grace {
            return Some("it was changed after its Ticket ended");
        }
        let checkout = ticket.state.checkout.as_ref().filter(|_| brief::has_been_briefed(ticket))?;
        let result = checkout.result.as_ref().filter(|_| checkout.is_all_collected);
        let Some(result) = result else { return Some("it may hold work that never reached a branch") };
        let is_kept = match project::named(&self.settings.projects, &checkout.project) {
            Ok((_, project)) => self.ports.clones.is_referenced(project, &result.commit).await,
            Err(_) => false,
        };
        // The operator may well delete a branch that was squashed onto the base, or that they do not want.
        let is_kept = is_kept
            || matches!(
                result::landing_state(ticket),
                Some(LandingState::Landed | LandingState::Reverted | LandingState::Discarded)
            );
        (!is_kept && checkout.pull_request.is_none()).then_some("its commits are no longer in the project's repository")
    }
}

fn builds_on(ticket: &Ticket) -> Vec<TicketId> {
    let state = &ticket.state;
    let commits = state.checkout.iter().flat_map(|checkout| &checkout.from).map(|from| &from.ticket);
    state
        .files_from
        .iter()
        .chain(&ticket.reopened_from)
        .chain(&state.after)
        .chain(commits)
        .chain(state.goal.iter().flat_map(|goal| goal.members().map(|member| &member.ticket)))
        .cloned()
        .collect()
}
