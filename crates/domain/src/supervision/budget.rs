//! Counting what is spent, warning of a limit, and holding a Ticket that has reached one.

use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::ids::{HostId, SessionId};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::store::change::Write;

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, prompts};
use crate::ticket::allowance::{self, Allowance, GlobalState};
use crate::ticket::holds;

fn on_host(session: &SessionId, host: &HostId) -> SessionId {
    format!("{session}@{host}").into()
}

/// The next host's worker has the same id and counts from zero, so this host's totals are set apart.
pub fn leave_host(ticket: &mut Ticket, host: &HostId) {
    let (session, totals) = (prompts::session(&ticket.id), &mut ticket.state.spend.by_session);
    if !totals.contains_key(&on_host(&session, host)) {
        let total = totals.remove(&session).unwrap_or_default();
        totals.insert(on_host(&session, host), total);
    }
}

/// Takes a Session's running total.
pub fn record(draft: &mut Draft, ticket: &mut Ticket, global: &mut GlobalState, session: &SessionId, total: Tokens) {
    let earlier = on_host(session, &draft.settings.host);
    let session = if ticket.state.spend.by_session.contains_key(&earlier) { &earlier } else { session };
    let known = ticket.state.spend.by_session.get(session).copied().unwrap_or_default();
    let more = Tokens {
        input: total.input.saturating_sub(known.input),
        output: total.output.saturating_sub(known.output),
        cache_read: total.cache_read.saturating_sub(known.cache_read),
    };
    if more != Tokens::default() {
        *ticket.state.spend.by_session.entry(session.clone()).or_default() += more;
        ticket.state.spend.tokens += more;
        global.spent_today = global.spent_today.saturating_add(more.counted());
        draft.write(Write::AddDailySpend { day: global.today.start, tokens: more });
        if ticket.status == Status::Running {
            ticket.state.watch.active_at = draft.now;
        }
        draft.save_quietly(ticket);
    }
}

pub fn warn(draft: &mut Draft, ticket: &mut Ticket, global: &GlobalState) {
    if ticket.status != Status::Running || allowance::is_spent(draft.settings, ticket, global) {
        return;
    }
    for Allowance { key, what, .. } in
        allowance::all(draft.settings, ticket, global).into_iter().filter(|one| one.reached(80))
    {
        if ticket.state.spend.warned.insert(key) {
            draft.log("budget/warned", &ticket.id, &what);
            let warning =
                format!("Budget warning: 80% of {what} is used. At 100% you are stopped, so finish or report soon.");
            prompts::urge(draft, ticket, warning);
        }
    }
}

/// Holds an open Ticket that may spend no more, and asks the operator.
pub fn enforce(draft: &mut Draft, ticket: &mut Ticket, global: &GlobalState) {
    let spent = allowance::all(draft.settings, ticket, global).into_iter().find(|allowance| allowance.reached(100));
    let Some(Allowance { key, what, .. }) = spent.filter(|_| ticket.status.is_open()) else { return };
    if !holds::put(draft, ticket, Hold::Budget, StopManner::AtOnce) {
        return;
    }
    let note =
        format!("It is held: {what} is used up. Ask the operator whether to resume it, which grants that again.");
    let body = NoticeBody::BudgetHold { subject: (&*ticket).into(), note, tokens: ticket.state.spend.tokens.counted() };
    // The day's budget is one question, however many Tickets it holds.
    let key = if allowance::is_own_spent(draft.settings, ticket) { format!("{}:{key}", ticket.id) } else { key };
    notice::post(draft, ticket, &format!("budget:{key}"), &body);
}

/// Whether a worker may go on while the store takes no writes. Under a budget of tokens it may not, since each
/// Session would have all that is left to itself. Its time is counted here, as no probe can be stored.
pub fn allows_unrecorded(settings: &Settings, ticket: &Ticket, now: Timestamp) -> bool {
    let mut ticket = ticket.clone();
    ticket.state.spend.ran_for += now.since(ticket.state.watch.probed_at);
    let own_tokens = ticket.state.spend.token_budget.unwrap_or(settings.ticket_token_budget);
    own_tokens == 0 && settings.daily_token_budget == 0 && !allowance::is_own_spent(settings, &ticket)
}

/// Grants again whatever the Ticket has used up.
pub fn grant_again(draft: &mut Draft, ticket: &mut Ticket, global: &mut GlobalState) {
    let [tokens, time, day] = allowance::all(draft.settings, ticket, global).map(|allowance| allowance.reached(100));
    let spend = &mut ticket.state.spend;
    if tokens {
        spend.tokens_forgiven = spend.tokens.counted();
    }
    if time {
        spend.time_forgiven = spend.ran_for;
    }
    if day {
        global.standing.state.daily_forgiven = Some((global.today.start, global.spent_today));
        draft.save_standing(&mut global.standing);
    }
}
