//! Messages to a Ticket that is open already.

use concierge_ports::{Delivery, Error, Hold, Message, MessageId, Permission, Status, Ticket, Write};

use super::{filing, holds, lifecycle, rescue, verification, worker};
use crate::draft::Draft;
use crate::reference::Reference;
use crate::text;

pub const OPERATOR: &str = "operator";
/// The role of what we tell a worker ourselves.
pub const CONCIERGE: &str = "concierge";

/// The operator's follow-up, which is also the answer to any question that the worker asked.
pub fn send(draft: &mut Draft, ticket: &mut Ticket, text: &str, is_attended: bool) -> Result<Delivery, Error> {
    lifecycle::require_open(ticket)?;
    if ticket.holds.contains(&Hold::Answer) {
        holds::require_operator(is_attended, "answer a worker's question")?;
    }
    holds::lift(draft, ticket, Hold::Answer);
    ticket.state.resumed_unanswered = false;
    rescue::sent(draft, ticket);
    filing::grant_citations(draft, &ticket.id, text);
    draft.log("router/follow-up", &ticket.id, text);
    Ok(tell(draft, ticket, OPERATOR, text))
}

pub fn grant(draft: &mut Draft, ticket: &mut Ticket, permission: Permission) -> Result<(), Error> {
    lifecycle::require_open(ticket)?;
    let least = draft.settings.worker_permission;
    if permission < least {
        return Err(Error::Invalid(format!("every worker has {least} already, and a grant cannot go below that")));
    }
    ticket.state.permission = Some(permission);
    draft.log("ticket/granted", &ticket.id, permission.into());
    tell(draft, ticket, CONCIERGE, &format!("The operator has set your permission to {permission}."));
    Ok(())
}

/// Stores a message that the worker must read before it is done, and steers it in if the worker is running.
pub fn tell(draft: &mut Draft, ticket: &mut Ticket, role: &str, text: &str) -> Delivery {
    verification::interrupt(draft, ticket);
    let inline = store(draft, ticket, role, text);
    // For a queued Ticket the next prompt is its brief.
    ticket.state.prompts.must_read = ticket.state.prompts.sent + 1;
    ticket.state.prompts.last_message = ticket.state.prompts.must_read;
    let running = ticket.status == Status::Running;
    if running {
        worker::steer(draft, ticket, inline);
    }
    draft.save(ticket);
    if running { Delivery::Delivered } else { Delivery::Queued }
}

/// Returns the text as it is passed inline.
pub fn store(draft: &mut Draft, ticket: &Ticket, role: &str, text: &str) -> String {
    let id = MessageId(format!("{}-m{}", ticket.id, draft.hex(6)));
    let source = Reference::Message(id.clone());
    let blob_id = text::exceeds(text, draft.settings.inline_chars).then(|| draft.spill(&source, text));
    let inline = match &blob_id {
        Some(blob) => format!(
            "(spilled) {}\nThis message is long. Read all of it with superagent_read: blob:{blob}",
            text::summarize(text, text::SUMMARY_CHARS)
        ),
        None => text.to_owned(),
    };
    draft.write(Write::InsertMessage(Message {
        id,
        ticket_id: ticket.id.clone(),
        role: role.into(),
        text: blob_id.is_none().then(|| text.to_owned()),
        blob_id,
        request_id: None,
        created_at: draft.now,
    }));
    draft.log("message", &ticket.id, role);
    inline
}
