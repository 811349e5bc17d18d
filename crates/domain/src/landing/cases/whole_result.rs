//! Showing a result as a whole, from any Ticket that has worked on it.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::results::Opened;
use concierge_ports::inbound::views::revisions::{Prerequisite, RevisionPair, RevisionView, WholeResult};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::Revision;
use concierge_ports::records::result::Changes;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::tokens::Spending;
use concierge_ports::store::traits::SpendingQuery;
use concierge_ports::why;

use crate::change::proof;
use crate::concierge::Concierge;
use crate::costs::lines;
use crate::text::redactor::Redactor;
use crate::ticket::{comments, state};

fn revisions(holder: &Ticket) -> Vec<&Revision> {
    holder.state.landing.iter().flat_map(|landing| landing.revisions()).collect()
}

fn workers(holder: &Ticket) -> &[TicketId] {
    holder.state.landing.as_ref().map(|landing| landing.workers.as_slice()).unwrap_or_default()
}

impl Concierge {
    /// It is unset for a Ticket that is on no project.
    pub(crate) async fn whole_result(
        &self,
        ticket: &Ticket,
        redactor: &Redactor,
    ) -> Result<Option<WholeResult>, Error> {
        if ticket.state.checkout.is_none() {
            return Ok(None);
        }
        let holder = self.last_holder(ticket).await?;
        let newest = self.reviser_of(&holder).await?.unwrap_or_else(|| holder.clone());
        let mut listed = Vec::new();
        for (index, revision) in revisions(&holder).into_iter().enumerate() {
            let author = self.ticket(&revision.ticket).await?;
            listed.push(RevisionView {
                number: index + 1,
                ticket: revision.ticket.clone(),
                commit: revision.commit.clone(),
                is_for_queue: author.state.resolves.is_some(),
                comments: comments::shown(redactor, &author),
                proof: author
                    .state
                    .checkout
                    .as_ref()
                    .and_then(|it| it.remarks.proof.as_ref())
                    .map(|found| proof::view(found, &|why| redactor.why(why, usize::MAX))),
            });
        }
        let prerequisite = |earlier: &Ticket| Prerequisite {
            id: earlier.id.clone(),
            title: redactor.line(&earlier.title),
            state: state::name(earlier),
        };
        let builds_on = self.all_prerequisites(&newest).await?.iter().map(prerequisite).collect();
        let spending = self.spending_on(&holder).await?;
        let total = lines::total(&self.settings, &spending);
        Ok(Some(WholeResult {
            revisions: listed,
            newest: newest.id,
            builds_on,
            built_on_it: self.built_on(&holder).await?.iter().map(prerequisite).collect(),
            tokens: total.tokens,
            cost: total.cost,
        }))
    }

    pub async fn compare_revisions(&self, id: &TicketId, pair: RevisionPair) -> Result<Opened<Changes>, Error> {
        let holder = self.last_holder(&self.ticket(id).await?).await?;
        let all = revisions(&holder);
        if all.len() < 2 {
            return Err(Error::Invalid(why::too_few_revisions(id)));
        }
        let numbered = |number: usize| {
            let found = number.checked_sub(1).and_then(|index| all.get(index).copied());
            found.ok_or_else(|| Error::Invalid(why::no_such_revision(id, number, all.len())))
        };
        let number = pair.to.unwrap_or(all.len());
        let to = numbered(number)?;
        let from = numbered(pair.from.unwrap_or(number - 1))?;
        self.diff_of_revisions(from, to).await
    }

    /// The Ticket whose record lists every revision. Unlike `holder_of`, this finds it from an open reviser too, and
    /// after the result has landed.
    pub(crate) async fn last_holder(&self, ticket: &Ticket) -> Result<Ticket, Error> {
        let start = match ticket.state.revises.as_ref().filter(|_| ticket.is_open()) {
            Some(revises) => self.ticket(&revises.ticket).await?,
            None => ticket.clone(),
        };
        let mut holder = self.holder_of(start).await?;
        while let Some(later) = self.next_holder(&holder).await? {
            holder = later;
        }
        Ok(holder)
    }

    async fn next_holder(&self, holder: &Ticket) -> Result<Option<Ticket>, Error> {
        for id in workers(holder).iter().rev() {
            let worker = self.ticket(id).await?;
            let revises_it = worker.state.revises.as_ref().is_some_and(|revises| revises.ticket == holder.id);
            if revises_it && revisions(&worker).len() > 1 {
                return Ok(Some(worker));
            }
        }
        Ok(None)
    }

    /// All that the result builds on, however indirectly. The nearest comes first.
    async fn all_prerequisites(&self, ticket: &Ticket) -> Result<Vec<Ticket>, Error> {
        let mut found = self.prerequisites(ticket).await?;
        let mut visited = 0;
        while let Some(later) = found.get(visited).cloned() {
            visited += 1;
            for earlier in self.prerequisites(&later).await? {
                if earlier.id != ticket.id && found.iter().all(|known| known.id != earlier.id) {
                    found.push(earlier);
                }
            }
        }
        Ok(found)
    }

    /// A reopened Ticket's own count includes its predecessor's, so only the rows of spending count each token once.
    async fn spending_on(&self, holder: &Ticket) -> Result<Vec<Spending>, Error> {
        let mut open = workers(holder).to_vec();
        open.extend(revisions(holder).iter().map(|revision| revision.ticket.clone()));
        open.push(holder.id.clone());
        let mut ids = BTreeSet::new();
        while let Some(id) = open.pop() {
            if ids.insert(id.clone()) {
                open.extend(self.store().ticket(&id).await?.and_then(|ticket| ticket.reopened_from));
            }
        }
        let query = SpendingQuery { tickets: Some(ids.into_iter().collect()), ..SpendingQuery::default() };
        Ok(self.store().spending(query).await?)
    }
}
