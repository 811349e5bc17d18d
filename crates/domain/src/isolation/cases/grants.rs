//! Recording what the sandbox has refused, and `concierge ticket grant` for it.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::TicketView;
use concierge_ports::records::grant::{Denial, Grant, GrantKind};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::log::LogKind;
use concierge_ports::why::{self, Why};

use crate::concierge::Concierge;
use crate::ticket::messages;
use crate::ticket::{machine, view};

/// How many refusals a Ticket keeps, and how many grants it can have.
const DENIED: usize = 20;
const GRANTS: usize = 200;

impl Concierge {
    pub(crate) async fn record_denials(&self, id: &TicketId, denials: &[Denial]) -> Result<(), Error> {
        // `project try` and the canaries have no Ticket.
        if self.store().ticket(id).await?.is_none() {
            return Ok(());
        }
        self.change_ticket(id, |draft, ticket| {
            for Denial { wanted, is_grantable } in denials.iter().take(DENIED) {
                // A worker chooses these names, so one is kept only in a form that could be granted.
                let Ok(wanted) = Grant::parse(wanted.kind, &draft.scrubbed(&wanted.what)) else { continue };
                let denied = &mut ticket.state.denied;
                if denied.contains(&wanted) {
                    continue;
                }
                draft.log(LogKind::SandboxRefused, id, Why::quote(format!("{} {}", wanted.kind, wanted.what)));
                if *is_grantable {
                    denied.push(wanted);
                    denied.drain(..denied.len().saturating_sub(DENIED));
                    draft.save_quietly(ticket);
                }
            }
            Ok(())
        })
        .await
        .map(drop)
    }

    /// Only the command line calls this. No tool and no route leads here.
    pub async fn grant_access(&self, id: &TicketId, wanted: &[Grant]) -> Result<TicketView, Error> {
        if wanted.iter().any(|grant| grant.kind == GrantKind::Env && grant.what.contains('=')) {
            return Err(Error::Invalid(why::grant_has_value()));
        }
        let granted = self.change_ticket(id, |draft, ticket| {
            machine::require_open(ticket)?;
            let mut added = Vec::new();
            for grant in wanted {
                if !ticket.state.grants.contains(grant) {
                    ticket.state.grants.push(grant.clone());
                    added.push(format!("{} {}", grant.kind, grant.what));
                }
            }
            if ticket.state.grants.len() > GRANTS {
                return Err(Error::Invalid(why::too_many_grants(GRANTS)));
            }
            if !added.is_empty() {
                let added = added.join(", ");
                draft.log(LogKind::TicketGranted, id, Why::quote(&added));
                messages::tell(draft, ticket, &why::sandbox_opened(added));
            }
            Ok(())
        });
        Ok(view::ticket(&self.settings, &granted.await?.0))
    }
}
