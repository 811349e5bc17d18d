//! Whether a Ticket's work has landed, whether anything still needs it, and the refs that it has left.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::clones::{LandedWork, OurRef};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::store::traits::TicketQuery;

use crate::change::result;
use crate::cleanup::relations;
use crate::concierge::Concierge;
use crate::landing::record;
use crate::projects::project;
use crate::ticket::goal;

impl Concierge {
    /// The Tickets that an open Ticket or an unlanded result needs.
    pub(super) async fn needed_tickets(&self) -> Result<BTreeSet<TicketId>, Error> {
        // Open Tickets are read first. One that ends meanwhile is then found among the results.
        let mut active = self.store().tickets(TicketQuery::Open, u32::MAX).await?;
        for state in record::UNLANDED {
            active.extend(self.store().tickets(TicketQuery::Landing(state), u32::MAX).await?);
        }
        Ok(active.iter().flat_map(relations::needs).collect())
    }

    /// Describes the work of an ended Ticket on a project, if that has landed. A goal's members count only once the
    /// whole goal has, since later steps read earlier ones.
    pub(super) async fn landed_work(&self, ticket: &Ticket) -> Result<Option<LandedWork>, Error> {
        let Some(checkout) = ticket.state.checkout.as_ref().filter(|_| !ticket.is_open()) else { return Ok(None) };
        if record::is_unlanded(ticket) || record::is_in(ticket, LandingState::Discarded) {
            return Ok(None);
        }
        let holder = self.final_holder(ticket).await?;
        let part_of = ticket.state.part_of.as_ref().or(holder.state.part_of.as_ref());
        let is_without_result = holder.status() == Status::Done && holder.state.landing.is_none();
        let has_landed = match part_of {
            Some(part) => {
                let whole = self.ticket(&part.goal).await?;
                (result::has_landed(&holder) || is_without_result) && self.has_wholly_landed(&whole).await?
            }
            None => self.has_wholly_landed(&holder).await?,
        };
        if !has_landed {
            return Ok(None);
        }
        let own = checkout.result.as_ref().filter(|_| checkout.is_all_collected);
        let mut commits = Vec::from_iter(own.map(|result| result.commit.clone()));
        let mut kept = None;
        if let Some(landing) = &holder.state.landing {
            commits.extend(landing.revisions().map(|revision| revision.commit.clone()));
            commits.extend(landing.landed_at().cloned());
            // The base has all that a revert needs only if the merge queue has moved it.
            let is_needed = result::landed_range(&holder).is_none() && !goal::is_step(&holder);
            kept = (is_needed && landing.offer.ticket == ticket.id).then(|| landing.offer.commit.clone());
        }
        if checkout.gathered.is_some() {
            commits.extend(checkout.from.as_ref().and_then(|from| from.commit.clone()));
        }
        let goal_branch = checkout.gathered.as_ref().map(|branch| branch.name.clone());
        Ok(Some(LandedWork { ticket: ticket.id.clone(), goal_branch, commits, kept }))
    }

    /// The Ticket that has the record of this one's work, after any revision and any reopening.
    async fn final_holder(&self, ticket: &Ticket) -> Result<Ticket, Error> {
        let holder = self.last_holder(ticket).await?;
        if result::has_landed(&holder) {
            return Ok(holder);
        }
        self.last_holder(&self.latest_attempt(&holder.id).await?).await
    }

    /// A goal with no result of its own has landed when all of its parts have.
    async fn has_wholly_landed(&self, ticket: &Ticket) -> Result<bool, Error> {
        let holder = self.final_holder(ticket).await?;
        let is_without_result = holder.status() == Status::Done && holder.state.landing.is_none();
        let Some(whole) = holder.state.goal.as_ref().filter(|_| is_without_result) else {
            return Ok(result::has_landed(&holder));
        };
        for part in &whole.parts {
            if !result::has_landed(&self.final_holder(&self.ticket(&part.ticket).await?).await?) {
                return Ok(false);
            }
        }
        Ok(!whole.parts.is_empty())
    }

    /// The refs of landed work in this host's repositories. With `remove`, those that are not spared are deleted.
    pub(super) async fn refs_of(&self, ticket: &Ticket, work: &LandedWork, remove: bool) -> Result<Vec<OurRef>, Error> {
        let own = project::name(ticket).unwrap_or_default();
        let mut refs = self.refs_in(own, work, remove).await?;
        // A branch that a Ticket has gathered goes with that Ticket. This finds those on which no step has landed.
        for (name, branch) in ticket.state.goal.iter().flat_map(|whole| &whole.branches) {
            let is_gathered = name == own && work.goal_branch.is_some();
            if branch.host == self.settings.host && !is_gathered {
                let goal_branch = Some(branch.name.clone());
                let unused = LandedWork { ticket: ticket.id.clone(), goal_branch, ..LandedWork::default() };
                let found = self.refs_in(name, &unused, remove).await?;
                refs.extend(found.into_iter().filter(|found| found.spared.is_none()));
            }
        }
        Ok(refs)
    }

    async fn refs_in(&self, name: &str, work: &LandedWork, remove: bool) -> Result<Vec<OurRef>, Error> {
        let Ok((_, project)) = project::named(&self.settings.projects, name) else { return Ok(Vec::new()) };
        let found = self.ports.clones.left_refs(project, work, remove).await;
        found.map_err(|error| Error::Unavailable(error.why()))
    }
}
