//! Counting what is spent, warning of a limit, and holding a Ticket that has reached one.

use concierge_ports::records::ids::{HostId, SessionId, TicketId};
use concierge_ports::records::life::Blocker;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::Router;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, prompts};
use crate::ticket::allowance::{self, Allowance, GlobalState, Measure};
use crate::ticket::{cost, holds};

/// With a budget used up, a Router or a worker that the operator talks to may still make this many calls for each
/// message. That is enough to pass on a question or lift a hold, and ends a loop.
pub const SPARE_CALLS: u32 = 10;

fn on_host(session: &SessionId, host: &HostId) -> SessionId {
    format!("{session}@{host}").into()
}

/// Files this host's token total under a key of its own, because the next host's worker has the same Session id and
/// counts from zero.
pub fn leave_host(ticket: &mut Ticket, host: &HostId) {
    let session = prompts::session(ticket);
    let totals = &mut ticket.state.spend.by_session;
    if !totals.contains_key(&on_host(&session, host)) {
        let total = totals.remove(&session).unwrap_or_default();
        totals.insert(on_host(&session, host), total);
    }
}

/// Takes a Session's running total. What is new in it was spent on `model`, which is empty if that is not known.
pub fn record(
    draft: &mut Draft,
    ticket: &mut Ticket,
    global: &mut GlobalState,
    session: &SessionId,
    total: Tokens,
    model: &str,
) {
    let earlier = on_host(session, &draft.settings.host);
    let session = if ticket.state.spend.by_session.contains_key(&earlier) { &earlier } else { session };
    let known = ticket.state.spend.by_session.get(session).copied().unwrap_or_default();
    let more = total.beyond(known);
    if more != Tokens::default() {
        *ticket.state.spend.by_session.entry(session.clone()).or_default() += more;
        ticket.state.spend.tokens += more;
        if !model.is_empty() {
            *ticket.state.spend.by_model.entry(model.into()).or_default() += more;
        }
        global.add(model, more);
        cost::book(draft, global.today, Some(ticket), model, more);
        if ticket.status() == Status::Running {
            ticket.state.watch.active_at = draft.now;
        }
        draft.save_quietly(ticket);
    }
}

/// Counts what a step has spent as its goal's too. It is booked only once, under the step.
pub fn record_for_goal(draft: &mut Draft, whole: &mut Ticket, step: &TicketId, more: Tokens, model: &str) {
    let Some(goal) = whole.state.goal.as_mut().filter(|_| more != Tokens::default()) else { return };
    goal.spenders.insert(step.clone());
    whole.state.spend.tokens += more;
    if !model.is_empty() {
        *whole.state.spend.by_model.entry(model.into()).or_default() += more;
    }
    draft.save_quietly(whole);
}

/// Holds a goal whose budget is used up, and with it the step that is about to call the model.
pub fn enforce_for_goal(draft: &mut Draft, whole: &mut Ticket, step: &mut Ticket, global: &GlobalState) {
    if whole.is_open() && allowance::is_own_spent(draft.settings, whole) {
        enforce(draft, whole, global);
        holds::pause_with_goal(draft, step);
    }
}

/// As `record`, for a Router. Its Session may have spent tokens before we first saw it, so the first total only sets
/// the starting point.
pub fn record_router(draft: &mut Draft, router: &mut Router, global: &mut GlobalState, total: Tokens, model: &str) {
    let more = total.beyond(router.state.metered.unwrap_or(total));
    if more != Tokens::default() {
        global.add(model, more);
        cost::book_for_routers(draft, global.today, model, more);
    } else if router.state.metered.is_some() {
        return;
    }
    *router.state.metered.get_or_insert(total) += more;
    draft.save_router(router);
}

pub fn warn(draft: &mut Draft, ticket: &mut Ticket, global: &GlobalState) {
    if ticket.status() != Status::Running || allowance::is_spent(draft.settings, ticket, global) {
        return;
    }
    for Allowance { key, what, .. } in
        allowance::all(draft.settings, ticket, global).into_iter().filter(|one| one.reached(80))
    {
        if ticket.state.spend.warned.insert(key) {
            draft.log(LogKind::BudgetWarned, &ticket.id, &what);
            let warning = why::budget_warning(what);
            prompts::steer_must_read(draft, ticket, &warning);
        }
    }
}

/// Holds an open Ticket that may spend no more, and asks the operator.
pub fn enforce(draft: &mut Draft, ticket: &mut Ticket, global: &GlobalState) {
    let spent = allowance::all(draft.settings, ticket, global).into_iter().find(|allowance| allowance.reached(100));
    let Some(Allowance { measure, key, what, .. }) = spent.filter(|_| ticket.is_open()) else { return };
    if !holds::put(draft, ticket, Blocker::Budget) {
        return;
    }
    let what = what.english();
    let note = match measure {
        Measure::Unpriced => format!(
            "It is held: the config's `prices` has no price for {what}, so the cost budget cannot count it. Ask the \
             operator to add one, or whether to resume it uncounted."
        ),
        _ => format!("It is held: {what} is used up. Ask the operator whether to resume it, which grants that again."),
    };
    let body = NoticeBody::BudgetHold { subject: (&*ticket).into(), note, tokens: ticket.state.spend.tokens.counted() };
    // A daily budget gets one notice, however many Tickets it holds.
    let key = if allowance::is_own_spent(draft.settings, ticket) { format!("{}:{key}", ticket.id) } else { key };
    notice::post(draft, ticket, &format!("budget:{key}"), &body);
}

/// Whether a worker may go on while the store takes no writes. Under a budget of tokens or money it may not, since
/// each Session would have all that is left to itself. Its time is counted here, as no probe can be stored.
pub fn allows_unrecorded(settings: &Settings, ticket: &Ticket, now: Timestamp) -> bool {
    let mut ticket = ticket.clone();
    ticket.state.spend.ran_for += now.since(ticket.state.watch.probed_at);
    let own_tokens = ticket.state.spend.token_budget.unwrap_or(settings.ticket_token_budget);
    own_tokens == 0
        && settings.daily_token_budget == 0
        && !allowance::has_cost_budget(settings)
        && !allowance::is_own_spent(settings, &ticket)
}

/// Grants again whatever the Ticket has used up.
pub fn grant_again(draft: &mut Draft, ticket: &mut Ticket, global: &mut GlobalState) {
    let uncounted: Vec<String> = allowance::uncounted(draft.settings, ticket).into_iter().map(Into::into).collect();
    for spent in allowance::all(draft.settings, ticket, global).iter().filter(|allowance| allowance.reached(100)) {
        let spend = &mut ticket.state.spend;
        let installation = &mut global.installation;
        let day = global.today.start;
        match spent.measure {
            Measure::Tokens => spend.tokens_forgiven = spend.tokens.counted(),
            Measure::Time => spend.time_forgiven = spend.ran_for,
            Measure::Cost => spend.cost_forgiven = spend.by_model.clone(),
            Measure::Unpriced => spend.unpriced_allowed.extend(uncounted.clone()),
            Measure::DailyTokens => {
                installation.state.daily_forgiven = Some((day, global.spent_today));
                draft.save_installation(installation);
            }
            Measure::DailyCost => {
                installation.state.daily_cost_forgiven = Some((day, global.today_by_model.clone()));
                draft.save_installation(installation);
            }
        }
    }
}
