//! What a Ticket says on the Thread that filed it.

use concierge_ports::records::address::{
    ALSO_ACKNOWLEDGED, ALSO_INLINE, INLINE, IS_GIST, IS_RESULT, PULL_REQUEST, REVIEWED_COMMIT, WANTS_REVIEW,
};
use concierge_ports::records::channel::{Outbound, ReplyTo};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Locale, Why};
use serde_json::Value;

use crate::change::draft::Draft;

const MOST_DISCUSSIONS: usize = 50;

/// Posts a text on the Ticket's Thread, if it has one. `purpose` must differ for each of a Ticket's messages, since the
/// message's id is made from it.
pub fn say(draft: &mut Draft, ticket: &Ticket, purpose: &str, text: &str) {
    if let Some(to) = &ticket.state.reply_to {
        post(draft, to, Some(&ticket.id), purpose, text);
        draft.log(LogKind::ChannelQueued, &ticket.id, Why::quote(purpose));
    }
}

/// As `say`, for the work's result. If the Thread asked for a review, this message is the one that is posted as the
/// review.
pub fn say_result(draft: &mut Draft, ticket: &Ticket, purpose: &str, text: &str) {
    let mut ticket = ticket.clone();
    if let Some(ReplyTo { address, .. }) = ticket.state.reply_to.as_mut().filter(|to| to.address[WANTS_REVIEW] == true)
    {
        let base = ticket.state.checkout.as_ref().filter(|it| it.theirs.is_some()).and_then(|it| it.base.as_ref());
        address[IS_RESULT] = true.into();
        address[REVIEWED_COMMIT] = base.map(|base| base.commit.as_str()).into();
    }
    say(draft, &ticket, purpose, text);
    let Some(to) = &ticket.state.reply_to else { return };
    let lead = why::thread_also_answered().words(to.locale());
    // A review is posted outside all inline discussions, so the one that asked first needs a reply too.
    let first = Some(&to.address[INLINE]).filter(|first| !first.is_null() && to.address[IS_RESULT] == true);
    for discussion in first.into_iter().chain(to.address[ALSO_INLINE].as_array().into_iter().flatten()) {
        let mut there = to.clone();
        there.address[INLINE] = discussion.clone();
        there.address[IS_RESULT] = false.into();
        there.address[IS_GIST] = true.into();
        post(draft, &there, Some(&ticket.id), &format!("{purpose}/{discussion}"), &format!("{lead} {text}"));
    }
}

/// Remembers the inline discussion of a later message, so that it gets the result too.
pub fn also_at(to: &mut ReplyTo, address: &Value) {
    let discussion = &address[INLINE];
    let mut known = to.address[ALSO_INLINE].as_array().cloned().unwrap_or_default();
    let is_new = !discussion.is_null() && *discussion != to.address[INLINE] && !known.contains(discussion);
    if is_new && known.len() < MOST_DISCUSSIONS {
        known.push(discussion.clone());
        to.address[ALSO_INLINE] = known.into();
    }
}

/// Remembers a later message in an inline discussion, so that it gets a reaction too.
pub fn also_acknowledge(to: &mut ReplyTo, address: &Value) {
    let mut known = further_messages(to).to_vec();
    if address[INLINE].is_null() || known.len() >= MOST_DISCUSSIONS {
        return;
    }
    let mut address = address.clone();
    if let Some(keys) = address.as_object_mut() {
        keys.remove(PULL_REQUEST);
    }
    known.push(address);
    to.address[ALSO_ACKNOWLEDGED] = known.into();
}

/// The addresses that `also_acknowledge` has remembered, oldest first.
pub fn further_messages(to: &ReplyTo) -> &[Value] {
    to.address[ALSO_ACKNOWLEDGED].as_array().map(Vec::as_slice).unwrap_or_default()
}

/// As `say`, for a fixed line of ours.
pub fn say_fixed(draft: &mut Draft, ticket: &Ticket, purpose: &str, line: &Why) {
    say(draft, ticket, purpose, &line.words(locale(ticket)));
}

/// The language of the Ticket's Thread. It is English if there is no Thread.
pub fn locale(ticket: &Ticket) -> Locale {
    ticket.state.reply_to.as_ref().map(ReplyTo::locale).unwrap_or_default()
}

pub fn post(draft: &mut Draft, to: &ReplyTo, ticket: Option<&TicketId>, purpose: &str, text: &str) {
    let message = Outbound {
        ticket_id: ticket.cloned(),
        channel: to.source.clone(),
        thread: to.thread.clone(),
        address: to.address.clone(),
        text: text.into(),
        ..Outbound::default()
    };
    draft.queue_outbound(message, purpose, None);
}
