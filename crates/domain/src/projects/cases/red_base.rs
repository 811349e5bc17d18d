//! Watching the red base for which a Ticket waits.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::repositories::CloneSite;
use concierge_ports::records::checkout::Base;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Effect;

use crate::change::outbox;
use crate::concierge::{Concierge, retrying};
use crate::projects::memory;
use crate::ticket::machine;
use crate::ticket::machine::Event;

impl Concierge {
    pub(crate) async fn watch_base(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        let waiting = self.ticket(id).await?;
        let has_changed = match self.clone_site(&waiting) {
            Ok(Some(site)) => has_new_commands(&waiting, site) || self.moved_base(site).await.is_some(),
            _ => false,
        };
        retrying(|| async {
            let mut ticket = self.ticket(id).await?;
            let mut draft = self.draft();
            if !self.is_next(effect).await? {
                return Ok(());
            }
            if !ticket.has(Hold::RedBase) {
                outbox::settle(&mut draft, effect);
            } else if has_changed {
                outbox::settle(&mut draft, effect);
                machine::apply(&mut draft, &mut ticket, Event::Recheck { force: false });
            } else {
                let due_at = draft.now + outbox::RETRIES.after(effect.attempts);
                draft.write(Write::DeferEffect { id: effect.id.clone(), due_at, error: "it has not moved".into() });
            }
            self.commit(draft).await
        })
        .await
    }

    /// The base, if it has moved. An error is ignored, since the operator has been told already and the base is read
    /// again later.
    pub(crate) async fn moved_base(&self, site: CloneSite<'_>) -> Option<Base> {
        // A goal's branch moves only when it is brought up to its own base.
        if let Some(branch) = &site.checkout.goal_branch {
            self.keep_up(&self.ticket(site.ticket).await.ok()?, site, branch, true).await.ok()?;
        }
        let now = self.ports.clones.current_base(site).await.ok()?;
        (site.checkout.base.as_ref()?.commit != now.commit).then_some(now)
    }
}

fn has_new_commands(ticket: &Ticket, site: CloneSite<'_>) -> bool {
    ticket.life.red_base().is_some_and(|red| red.commands != memory::commands(site.project))
}
