//! The Tickets that have a part in one result, and recording that it has landed.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::landing::{Entry, Landing, ResultState};
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::{reply, result};
use crate::concierge::Concierge;
use crate::landing::{record, resolver};
use crate::projects::revert;

/// What the Ticket's Thread is told of the landing. A pull request shows it by itself, and so does an issue that it closes.
fn line_for_thread(ticket: &Ticket) -> Option<Why> {
    let Some(opened) = ticket.state.checkout.as_ref().and_then(|checkout| checkout.pull_request.as_ref()) else {
        return Some(why::thread_landed());
    };
    let is_on_issue = ticket.state.reply_to.as_ref().is_some_and(|to| to.thread != opened.thread);
    (opened.leaves_issue_open && is_on_issue).then(|| why::thread_landed_on(record::base_name(ticket)))
}

impl Concierge {
    pub(crate) async fn resolver_of(&self, ticket: &Ticket) -> Result<Option<Ticket>, Error> {
        match ticket.state.landing.as_ref().and_then(|landing| landing.resolver()) {
            Some(id) => self.ticket(id).await.map(Some),
            None => Ok(None),
        }
    }

    /// Records that the result is on the base, with those that it has brought along, and tells the operator.
    pub(crate) async fn record_landing(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        carried: &[TicketId],
        commit: Option<&CommitId>,
        from: Option<&CommitId>,
        how: Option<&Why>,
    ) -> Result<(), Error> {
        let mut others = Vec::new();
        let revisions =
            ticket.state.landing.iter().flat_map(|landing| landing.revisions()).map(|revision| &revision.ticket);
        let ids = BTreeSet::from_iter(carried.iter().chain(revisions).cloned());
        for id in ids.iter().filter(|id| **id != ticket.id) {
            let other = self.ticket(id).await?;
            if other.status() == Status::Done && !result::has_landed(&other) {
                others.push(other);
            }
        }
        let with: Vec<_> = others.iter().filter(|other| other.state.landing.is_some()).collect();
        record::tell_of_landing(draft, ticket, commit, how, &with);
        let along = why::landed_as_part(&ticket.id);
        let own = ticket.state.landing.clone();
        let others = others.iter_mut().map(|other| (other, None, Some(&along)));
        for (each, from, how) in [(ticket, from, how)].into_iter().chain(others) {
            if let Some(mut worker) = self.resolver_of(each).await?.filter(resolver::is_awaited) {
                resolver::call_off(draft, &mut worker, None, why::landed_without_worker(&each.id));
            }
            if each.state.landing.is_some()
                && let Some(line) = line_for_thread(each)
            {
                reply::say_fixed(draft, each, "landed", &line);
            }
            // Whoever builds on a worker for the queue starts from the base too.
            let blank = own
                .clone()
                .map(|own| Box::new(Landing::new(ResultState::Queued(Entry::default()), own.since, own.offer)));
            each.state.landing = each.state.landing.take().or(blank);
            record::mark_landed(draft, each, commit, from, how);
            if let Some(reverts) = &each.state.reverts {
                self.record_reverted(draft, &reverts.ticket, &revert::reason(each)).await?;
            }
        }
        Ok(())
    }
}
