//! The effects that reach a worker's Session, or its reviewer's.

use concierge_ports::outbound::sessions::{
    Observation, Prompt, REVIEWER_PREFIX, SUCCESSOR_PREFIX, StopManner, WORKER_PREFIX,
};
use concierge_ports::records::ids::{HostId, PromptId, SessionId, TicketId};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Permission, Ticket};
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;
use concierge_ports::why::Why;

use crate::change::draft::Draft;
use crate::text;

/// The Session of the Ticket's worker. A stronger model that takes over gets a fresh one.
pub fn session(ticket: &Ticket) -> SessionId {
    worker_session(ticket, ticket.state.earlier_models.len())
}

fn worker_session(ticket: &Ticket, workers_before: usize) -> SessionId {
    match workers_before {
        0 => format!("{WORKER_PREFIX}{}", ticket.id).into(),
        before => format!("{SUCCESSOR_PREFIX}{}-{before}", ticket.id).into(),
    }
}

/// The Ticket whose worker has or had this Session, going by the form of its id alone.
pub fn worker_of(session: &SessionId) -> Option<TicketId> {
    let successor = session.as_str().strip_prefix(SUCCESSOR_PREFIX).and_then(|rest| Some(rest.rsplit_once('-')?.0));
    successor.or(session.as_str().strip_prefix(WORKER_PREFIX)).map(Into::into)
}

/// The Session of the Ticket's latest round: its reviewer's or its worker's.
pub fn current_session(ticket: &Ticket) -> SessionId {
    match ticket.state.review.in_round {
        Some(number) => reviewer_session(ticket, number),
        None => session(ticket),
    }
}

fn reviewer_session(ticket: &Ticket, number: u32) -> SessionId {
    format!("{REVIEWER_PREFIX}{}-{number}", ticket.id).into()
}

/// Every Session that has worked for the Ticket.
pub fn all_sessions(ticket: &Ticket) -> Vec<SessionId> {
    let Some(latest) = ticket.session_id.clone() else { return Vec::new() };
    let earlier = (0..ticket.state.earlier_models.len()).map(|before| worker_session(ticket, before));
    let reviewers = (1..=ticket.state.review.reviewers).map(|number| reviewer_session(ticket, number));
    earlier.chain([latest]).chain(reviewers).collect()
}

/// The Ticket and the number of the reviewer that has this Session.
pub fn reviewer_of(session: &SessionId) -> Option<(TicketId, u32)> {
    let (ticket, number) = session.as_str().strip_prefix(REVIEWER_PREFIX)?.rsplit_once('-')?;
    Some((ticket.into(), number.parse().ok()?))
}

pub fn lane(ticket: &TicketId) -> String {
    format!("worker:{ticket}")
}

pub fn permission(settings: &Settings, ticket: &Ticket) -> Permission {
    ticket.state.permission.unwrap_or(settings.worker_permission)
}

pub fn host(draft: &Draft, ticket: &Ticket) -> HostId {
    ticket.host.as_ref().unwrap_or(&draft.settings.host).clone()
}

fn next_prompt(ticket: &mut Ticket, text: String) -> Prompt {
    ticket.state.prompts.sent += 1;
    Prompt { id: format!("concierge:{}:{}", ticket.id, ticket.state.prompts.sent).into(), text }
}

/// The number of the last prompt that the worker has seen, or zero.
pub fn prompts_read(seen: &Observation) -> u32 {
    seen.last_read.as_ref().map_or(0, number)
}

pub fn number(prompt: &PromptId) -> u32 {
    prompt.as_str().rsplit(':').next().and_then(|number| number.parse().ok()).unwrap_or(0)
}

/// Starts a round. The brief holds all messages, so it replaces any prompt that has not been delivered.
pub fn launch(draft: &mut Draft, ticket: &mut Ticket, brief: String) {
    let prompt = next_prompt(ticket, brief);
    ticket.state.prompts.brief = ticket.state.prompts.sent;
    replace_pending(draft, ticket, Action::Launch { ticket: ticket.id.clone(), round: ticket.rounds, prompt });
}

pub fn steer(draft: &mut Draft, ticket: &mut Ticket, text: String) {
    let prompt = next_prompt(ticket, text);
    let action = Action::Steer { ticket: ticket.id.clone(), round: ticket.rounds, prompt };
    draft.enqueue(host(draft, ticket), lane(&ticket.id), action);
}

/// Sends a demand or a warning into the worker's turn. It is not kept for later rounds, but `done` is refused until it
/// has been read.
pub fn steer_must_read(draft: &mut Draft, ticket: &mut Ticket, message: &Why) {
    let text = message.words(text::ticket_locale(ticket));
    steer(draft, ticket, text);
    ticket.state.prompts.must_read = ticket.state.prompts.sent;
    draft.save_quietly(ticket);
}

pub fn stop(draft: &mut Draft, ticket: &Ticket, manner: StopManner) {
    if let Some(session) = ticket.session_id.clone() {
        let session = if ticket.state.review.in_round.is_some() { current_session(ticket) } else { session };
        replace_pending(
            draft,
            ticket,
            Action::Stop { ticket: ticket.id.clone(), round: ticket.rounds, session, manner },
        );
    }
}

/// Queues the action in the worker's lane, in place of all that the lane holds.
pub fn replace_pending(draft: &mut Draft, ticket: &Ticket, action: Action) {
    let host = host(draft, ticket);
    draft.write(Write::VoidLane { host: host.clone(), lane: lane(&ticket.id) });
    draft.enqueue(host, lane(&ticket.id), action);
}
