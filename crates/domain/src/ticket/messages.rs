//! The messages that a worker has to read.

use concierge_ports::inbound::views::answers::Delivery;
use concierge_ports::records::content::Message;
use concierge_ports::records::ids::MessageId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::store::change::Write;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::prompts;
use crate::reference::Reference;
use crate::text;
use crate::ticket::machine;
use crate::ticket::machine::Event;

pub const OPERATOR: &str = "operator";
/// The role of what we tell a worker ourselves.
pub const CONCIERGE: &str = "concierge";
/// The role of a message that holds outside text.
pub const SOURCE: &str = "source";

/// Gives the worker a message of our own, in its Ticket's language.
pub fn tell(draft: &mut Draft, ticket: &mut Ticket, message: &Why) {
    let text = message.words(text::ticket_locale(ticket));
    tell_in_answer(draft, ticket, CONCIERGE, &text, None);
}

/// Stores a message that the worker must read before it is done, and steers it in if the worker is running. `question`
/// is the report that the message answers, if any.
pub fn tell_in_answer(
    draft: &mut Draft,
    ticket: &mut Ticket,
    role: &str,
    text: &str,
    question: Option<Reference>,
) -> Delivery {
    machine::apply(draft, ticket, Event::Message);
    let inline = store_as(draft, ticket, fresh_id(draft, ticket), role, text, question);
    await_reading(ticket);
    if ticket.status() == Status::Running {
        prompts::steer(draft, ticket, inline);
    }
    draft.save(ticket);
    delivery(ticket)
}

/// No `done` counts before the worker has read its next prompt. For a queued Ticket that is its brief.
pub fn await_reading(ticket: &mut Ticket) {
    ticket.state.prompts.must_read = ticket.state.prompts.sent + 1;
    ticket.state.prompts.last_message = ticket.state.prompts.must_read;
}

/// Whether a message has come that its worker has not been sent, as during a push.
pub fn has_unsent(ticket: &Ticket) -> bool {
    ticket.state.prompts.last_message > ticket.state.prompts.sent
}

pub fn delivery(ticket: &Ticket) -> Delivery {
    if ticket.status() == Status::Running { Delivery::Delivered } else { Delivery::Queued }
}

fn fresh_id(draft: &Draft, ticket: &Ticket) -> MessageId {
    format!("{}-m{}", ticket.id, draft.hex(6)).into()
}

pub fn store(draft: &mut Draft, ticket: &Ticket, role: &str, text: &str) {
    store_as(draft, ticket, fresh_id(draft, ticket), role, text, None);
}

/// Returns the text as it is passed inline.
pub fn store_as(
    draft: &mut Draft,
    ticket: &Ticket,
    id: MessageId,
    role: &str,
    text: &str,
    question: Option<Reference>,
) -> String {
    let source = Reference::Message(id.clone());
    let blob_id = text::exceeds(text, draft.settings.inline_chars).then(|| draft.spill(&source, text));
    let inline = match &blob_id {
        Some(blob) => {
            why::spilled_message(text::summarize(text, text::SUMMARY_CHARS), blob).words(text::ticket_locale(ticket))
        }
        None => text.to_owned(),
    };
    draft.write(Write::InsertMessage(Message {
        id,
        ticket_id: ticket.id.clone(),
        role: role.into(),
        text: blob_id.is_none().then(|| text.to_owned()),
        blob_id,
        request_id: question.map(|question| question.to_string()),
        created_at: draft.now,
    }));
    draft.log(LogKind::Message, &ticket.id, Why::quote(role));
    inline
}
