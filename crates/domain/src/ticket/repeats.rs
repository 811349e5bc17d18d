//! A tool call that is made again changes its Ticket only once.

use std::time::Duration;

use concierge_ports::records::ticket::Ticket;

use crate::change::draft::Draft;

/// Within this time, the same call or ask from the same Session is a repeat.
pub const WINDOW: Duration = Duration::from_mins(10);
const REMEMBERED: usize = 32;

/// The key of a worker's call. It changes with each brief or message, because a second `done` after a failed check is
/// no repeat. That call may have the same id and words, since some providers number their calls from zero in each
/// answer.
pub fn of_worker(ticket: &Ticket, call: &str) -> String {
    format!("{call}/{}/{}", ticket.state.prompts.brief, ticket.state.prompts.last_message)
}

/// Applies the rule, unless that call has done so already. The call is stored with the Ticket, and so with its effects.
pub fn once<T, E>(
    draft: &mut Draft,
    ticket: &mut Ticket,
    call: Option<&str>,
    rule: impl FnOnce(&mut Draft, &mut Ticket) -> Result<T, E>,
) -> Result<Option<T>, E> {
    let Some(call) = call else { return rule(draft, ticket).map(Some) };
    let calls = &mut ticket.state.calls;
    calls.retain(|(_, at)| draft.now.since(*at) < WINDOW);
    if calls.iter().any(|(earlier, _)| earlier == call) {
        return Ok(None);
    }
    calls.insert(0, (call.into(), draft.now));
    calls.truncate(REMEMBERED);
    rule(draft, ticket).map(Some)
}
