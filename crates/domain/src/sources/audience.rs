//! What becomes of a message for a place in which we may not answer.

use concierge_ports::outbound::source_kind::OpenPlace;
use concierge_ports::records::address::{IS_GIST, WITH_FILES};
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::ids::OutboundId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::notice;
use crate::change::notice_body::NoticeBody;
use crate::reference::Reference;
use crate::sources::delivery;
use crate::text;

/// How much of the message an alert quotes. The whole alert has to fit into a notification.
const ALERT_CHARS: usize = 500;

/// The key under which the place that a message was withheld from is stored.
pub fn place_key(message: &OutboundId) -> String {
    format!("barred:{message}")
}

/// Drops the message, and gives the operator its text, the reason, and the command that sends it after all.
pub fn withhold_message(draft: &mut Draft, place: &OpenPlace, message: &mut Outbound, ticket: Option<&Ticket>) {
    let OpenPlace { name, why } = place;
    delivery::record_quietly(draft, message, &SendFailure::Gone(why.clone()));
    draft.remember(place_key(&message.id), name.clone());
    delivery::log(draft, LogKind::ChannelDropped, message, why);

    let (source, said) = (&message.channel, draft.scrubbed(&message.text));
    let about = ticket.map_or_else(|| draft.scrubbed(message.thread.as_str()), |ticket| ticket.id.to_string());
    let command = format!("concierge source answer-in {source} {name}");
    let gist = text::summarize(&said, ALERT_CHARS);
    let detail = why::answer_not_posted(about, why, &command, gist);
    let alert = delivery::alert_id(&message.id);
    // Files and short copies only accompany a result, of which the operator has been notified already.
    if message.address[WITH_FILES] == true || message.address[IS_GIST] == true {
        return draft.raise_quietly(alert, "not-posted", detail);
    }
    draft.raise(alert, "not-posted", detail);
    let Some(ticket) = ticket else { return };
    let why = why.english();
    let note = format!(
        "This was not posted on its Thread, since {why}. Tell the operator what it says, and that `{command}` posts it."
    );
    let read = text::exceeds(&said, draft.settings.inline_chars).then(|| Reference::Report(ticket.id.clone(), None));
    let body = NoticeBody::NotPosted {
        subject: ticket.into(),
        state: ticket.status(),
        summary: text::clip(&said, draft.settings.inline_chars),
        read: read.map(|read| read.to_string()),
        note,
    };
    notice::post(draft, ticket, &format!("not-posted:{}", message.id), &body);
}
