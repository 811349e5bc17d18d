//! The effect that begins the removal of what landed work leaves behind.

use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::effect::Action;

use crate::change::draft::Draft;
use crate::change::stored_result;

/// Call it when the Ticket's result has landed, or when the Ticket stops needing those that it builds on. The search
/// follows any refresh of the result.
pub fn search(draft: &mut Draft, ticket: &Ticket) {
    if draft.settings.clean_up && !draft.settings.projects.is_empty() {
        let action = Action::FindLeftovers { ticket: ticket.id.clone() };
        draft.enqueue(draft.settings.host.clone(), stored_result::lane(ticket), action);
    }
}
