//! The effect that stores a Ticket's result, and the references by which the result is read.

use concierge_ports::records::result::{Manifest, StoredResult};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;

use crate::change::draft::Draft;
use crate::change::{prompts, result};
use crate::reference::Reference;

/// Call it when the Ticket ends, after its worker's stop, so that the files are as the worker left them.
pub fn store_result(draft: &mut Draft, ticket: &Ticket) {
    let id = &ticket.id;
    if ticket.rounds == 0 && ticket.state.landing.is_none() {
        let manifest = Manifest { stored_at: Some(draft.now), ..Manifest::default() };
        return draft.write(Write::PutResult(Box::new(StoredResult { ticket: id.clone(), revision: 1, manifest })));
    }
    // A Ticket ends only once, so its id makes the effect's id unique.
    let effect = format!("e-result-{id}").into();
    let action = Action::StoreResult { ticket: id.clone() };
    draft.enqueue_as(effect, prompts::host(draft, ticket), prompts::lane(id), action);
}

/// The references that are known to lead somewhere before the result has been gathered.
pub fn references(ticket: &Ticket, has_evidence: bool) -> Vec<String> {
    let checkout = ticket.state.checkout.as_ref().filter(|_| !ticket.is_open());
    let passed = checkout.and_then(|checkout| checkout.result.as_ref()).filter(|_| result::branch(ticket).is_some());
    let has_failed_check = checkout.is_some_and(|checkout| checkout.checks.failed.is_some());
    let known = [
        (has_evidence, Reference::File(ticket.id.clone(), None)),
        (passed.is_some() || has_failed_check, Reference::Diff(ticket.id.clone())),
        (passed.is_some_and(|result| result.checked) || has_failed_check, Reference::Check(ticket.id.clone())),
    ];
    known.into_iter().filter(|(is_there, _)| *is_there).map(|(_, reference)| reference.to_string()).collect()
}

/// Has the stored result follow the merge queue's last check and the commit that has landed.
pub fn refresh_result(draft: &mut Draft, ticket: &Ticket) {
    let action = Action::RefreshResult { ticket: ticket.id.clone() };
    draft.enqueue(draft.settings.host.clone(), lane(ticket), action);
}

pub fn lane(ticket: &Ticket) -> String {
    format!("result:{}", ticket.id)
}
