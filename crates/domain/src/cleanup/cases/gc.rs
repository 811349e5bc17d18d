//! `concierge gc`: the directories, refs, Sessions and rows of old Tickets.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::{LeftRef, Leftover, Traces};
use concierge_ports::outbound::clones::OurRef;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::effect::Action;
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why;

use crate::change::prompts;
use crate::concierge::Concierge;
use crate::landing::record;
use crate::projects::project;

fn has_ended_by(ticket: &Ticket, time: Timestamp) -> bool {
    !ticket.is_open() && ticket.ended_at().is_some_and(|at| at <= time)
}

impl Concierge {
    /// The directories of Tickets that ended at least `age` ago. With `remove`, those that are not spared are removed.
    pub async fn collect_garbage(&self, age: Duration, remove: bool) -> Result<Vec<Leftover>, Error> {
        let workspace = &self.ports.workspace;
        let before = self.ports.clock.now() - age;
        let needed = self.needed_tickets().await?;
        let mut leftovers = Vec::new();
        for id in workspace.tickets().await? {
            let Some(ticket) = self.store().ticket(&id).await?.filter(|it| has_ended_by(it, before)) else { continue };
            let extent = workspace.measure(&id).await;
            let spared = match &extent {
                Err(error) => Some(error.why()),
                Ok(_) if self.is_elsewhere(&ticket) => Some(why::spared_elsewhere()),
                Ok(_) if needed.contains(&id) => Some(why::spared_needed()),
                Ok(extent) => {
                    let landed = self.landed_work(&ticket).await?;
                    let collected = self.collect_directory(&ticket, extent, landed.as_ref(), remove).await;
                    collected.unwrap_or_else(|error| Some(error.why()))
                }
            };
            leftovers.push(Leftover {
                path: workspace.directory(&id),
                ticket: id,
                bytes: extent.unwrap_or_default().bytes,
                spared: spared.map(|why| why.english()),
            });
        }
        Ok(leftovers)
    }

    /// The refs and Sessions of this host's Tickets that ended at least `age` ago. Only the refs of landed work count,
    /// since any other may be the only copy of its commits.
    pub async fn collect_traces(&self, age: Duration, remove: bool) -> Result<Traces, Error> {
        let before = self.ports.clock.now() - age;
        let needed = self.needed_tickets().await?;
        let mut old = self.store().tickets(TicketQuery::RecentlyClosed, u32::MAX).await?;
        old.retain(|ticket| has_ended_by(ticket, before) && !self.is_elsewhere(ticket) && !needed.contains(&ticket.id));
        let mut traces = Traces::default();
        let mut draft = self.draft();
        for ticket in &old {
            traces.branches.extend(self.collect_refs(ticket, remove).await?);
            let is_undecided = ticket.needs.is_some() || record::is_unlanded(ticket);
            let sessions = if is_undecided { 0 } else { self.unarchived_sessions(ticket).await?.len() };
            traces.sessions += sessions as u64;
            // Only the engine reaches the Harness.
            if remove && sessions > 0 {
                let action = Action::ArchiveSessions { ticket: ticket.id.clone() };
                draft.enqueue(self.settings.host.clone(), prompts::lane(&ticket.id), action);
            }
        }
        self.commit(draft).await.map(|()| traces)
    }

    async fn collect_refs(&self, ticket: &Ticket, remove: bool) -> Result<Vec<LeftRef>, Error> {
        let Some(work) = self.landed_work(ticket).await? else { return Ok(Vec::new()) };
        let collected = async {
            // The diff is read from the commits, so it is stored while a ref still keeps them.
            if remove {
                self.ensure_result_is_stored(ticket).await?;
            }
            self.refs_of(ticket, &work, remove).await
        };
        let refs = collected.await.unwrap_or_else(|error| {
            let name = format!("the refs of {} in {}", ticket.id, project::name(ticket).unwrap_or_default());
            vec![OurRef { name, spared: Some(error.why()) }]
        });
        let shown = |OurRef { name, spared }| LeftRef {
            ticket: ticket.id.clone(),
            name,
            spared: spared.map(|why| why.english()),
        };
        Ok(refs.into_iter().map(shown).collect())
    }

    /// The filtered Triggers and log rows of at least that age. With `remove`, they are pruned.
    pub async fn prune_history(&self, age: Duration, remove: bool) -> Result<Pruned, Error> {
        Ok(self.ports.commits.prune(self.ports.clock.now() - age, remove).await?)
    }
}
