//! The effects that remove what landed work leaves behind. Each of their steps may be repeated after a kill.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::effect::{Action, Effect};
use concierge_ports::why;

use crate::change::{outbox, prompts};
use crate::cleanup::relations;
use crate::concierge::{Concierge, retrying};
use crate::landing::record;
use crate::ticket::goal;

/// After this many attempts, which take about a quarter of an hour, the rest is left to `concierge gc`.
const ATTEMPTS: u32 = 20;

impl Concierge {
    /// Has each Ticket of landed work cleaned up that has had a part in this Ticket's work, or that this one has needed.
    /// That happens in the worker's lane on the Ticket's host, and so after its stop and the storing of its result.
    pub(crate) async fn find_leftovers(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        if !self.is_next(effect).await? {
            return Ok(());
        }
        let first = self.ticket(id).await?;
        let mut draft = self.draft();
        outbox::settle(&mut draft, effect);
        // An unlanded result still needs all that its Ticket did.
        if record::is_unlanded(&first) {
            return self.commit(draft).await;
        }
        let mut waiting = relations::needs(&first);
        waiting.push(id.clone());
        // A part may be the last of its goal to land.
        waiting.extend(first.state.part_of.iter().filter(|_| !goal::is_step(&first)).map(|part| part.goal.clone()));
        let mut seen = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            if seen.insert(id.clone())
                && let Some(ticket) = self.store().ticket(&id).await?
            {
                waiting.extend(relations::contributors(&ticket));
                if self.landed_work(&ticket).await?.is_some() {
                    let host = prompts::host(&draft, &ticket);
                    draft.enqueue(host, prompts::lane(&id), Action::CleanUp { ticket: id });
                }
            }
        }
        self.commit(draft).await
    }

    pub(crate) async fn clean_up(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        let outcome = self.remove_leftovers(&self.ticket(id).await?).await;
        self.record_removal(effect, outcome).await
    }

    pub(crate) async fn archive_for_gc(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        let outcome = self.archive_sessions(&self.ticket(id).await?).await;
        self.record_removal(effect, outcome).await
    }

    /// Leaves alone a Ticket that is needed. Whatever needs it searches for leftovers again when it stops doing so.
    async fn remove_leftovers(&self, ticket: &Ticket) -> Result<(), Error> {
        let Some(work) = self.landed_work(ticket).await?.filter(|_| self.settings.clean_up) else { return Ok(()) };
        if self.needed_tickets().await?.contains(&ticket.id) {
            return Ok(());
        }
        if self.keeps_unstored_log(ticket).await? {
            return Err(Error::Unavailable(why::spared_needed()));
        }
        // This comes first because it fails while the operator has the Session at work in the clone.
        self.archive_sessions(ticket).await?;
        let workspace = &self.ports.workspace;
        if workspace.tickets().await?.contains(&ticket.id) {
            let extent = workspace.measure(&ticket.id).await?;
            self.collect_directory(ticket, &extent, Some(&work), true).await?;
        } else {
            // A revert has an annex, for the logs of its checks, and no directory.
            self.ensure_result_is_stored(ticket).await?;
            self.remove_directory(ticket).await?;
        }
        self.refs_of(ticket, &work, true).await.map(drop)
    }

    /// Whether a result is yet to be refreshed from a log beside the Ticket's clone. A batch has one log for all.
    async fn keeps_unstored_log(&self, ticket: &Ticket) -> Result<bool, Error> {
        for effect in self.store().lane_heads(&self.settings.host).await? {
            if let Action::RefreshResult { ticket: other } | Action::FindLeftovers { ticket: other } = &effect.action
                && relations::log_keeper(&self.ticket(other).await?) == Some(&ticket.id)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A failure raises no alert, since no work waits for a removal.
    async fn record_removal(&self, effect: &Effect, outcome: Result<(), Error>) -> Result<(), Error> {
        let has_failed = match outcome {
            Err(error @ Error::Store(_)) => return Err(error),
            outcome => outcome.is_err(),
        };
        retrying(|| async {
            if !self.is_next(effect).await? {
                return Ok(());
            }
            let mut draft = self.draft();
            if has_failed && effect.attempts < ATTEMPTS {
                outbox::postpone(&mut draft, effect, outbox::RETRIES.after(effect.attempts));
            } else {
                outbox::settle(&mut draft, effect);
            }
            self.commit(draft).await
        })
        .await
    }
}
