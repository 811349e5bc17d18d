//! What a Ticket, and all work in a day, may spend.

use concierge_ports::{
    Day, Hold, HostId, Producer, SessionId, Settings, Standing, Status, StopManner, Ticket, Tokens, Write,
};
use serde_json::json;

use super::{holds, notice, worker};
use crate::draft::Draft;

/// What holds for all Tickets at this moment.
pub struct Climate {
    pub standing: Standing,
    pub today: Day,
    pub spent_today: u64,
}

struct Allowance {
    /// Changes with each grant, so that each allowance has its own warning and its own question.
    key: String,
    what: String,
    used: u64,
    limit: u64,
}

impl Allowance {
    fn reached(&self, percent: u64) -> bool {
        self.limit > 0 && u128::from(self.used) * 100 >= u128::from(self.limit) * u128::from(percent)
    }
}

fn own_tokens(settings: &Settings, ticket: &Ticket) -> Allowance {
    let spend = &ticket.state.spend;
    let limit = spend.token_budget.unwrap_or(settings.ticket_token_budget);
    Allowance {
        key: format!("tokens:{}:{limit}", spend.tokens_forgiven),
        what: format!("this Ticket's budget of {limit} tokens"),
        used: spend.tokens.counted().saturating_sub(spend.tokens_forgiven),
        limit,
    }
}

fn own_time(settings: &Settings, ticket: &Ticket) -> Allowance {
    let (spend, limit) = (&ticket.state.spend, settings.ticket_run_limit);
    let millis = |time: std::time::Duration| u64::try_from(time.as_millis()).unwrap_or(u64::MAX);
    Allowance {
        key: format!("time:{}:{}", millis(spend.time_forgiven), millis(limit)),
        what: format!("this Ticket's limit of {} minutes of running", limit.as_secs().div_ceil(60)),
        used: millis(spend.ran_for.saturating_sub(spend.time_forgiven)),
        limit: millis(limit),
    }
}

fn daily(settings: &Settings, climate: &Climate) -> Allowance {
    let (day, limit) = (climate.today.start, settings.daily_token_budget);
    let forgiven = climate.standing.state.daily_forgiven.filter(|(of, _)| *of == day).map_or(0, |(_, spent)| spent);
    Allowance {
        key: format!("daily:{}:{forgiven}:{limit}", day.0),
        what: format!("today's budget of {limit} tokens for all work"),
        used: climate.spent_today.saturating_sub(forgiven),
        limit,
    }
}

fn allowances(settings: &Settings, ticket: &Ticket, climate: &Climate) -> [Allowance; 3] {
    [own_tokens(settings, ticket), own_time(settings, ticket), daily(settings, climate)]
}

pub fn is_spent(settings: &Settings, ticket: &Ticket, climate: &Climate) -> bool {
    allowances(settings, ticket, climate).iter().any(|allowance| allowance.reached(100))
}

pub fn is_own_spent(settings: &Settings, ticket: &Ticket) -> bool {
    own_tokens(settings, ticket).reached(100) || own_time(settings, ticket).reached(100)
}

pub fn is_day_spent(settings: &Settings, climate: &Climate) -> bool {
    daily(settings, climate).reached(100)
}

fn on_host(session: &SessionId, host: &HostId) -> SessionId {
    format!("{session}@{host}").into()
}

/// The next host's worker has the same id and counts from zero, so this host's totals are set apart.
pub fn leave_host(ticket: &mut Ticket, host: &HostId) {
    let (session, totals) = (worker::session(&ticket.id), &mut ticket.state.spend.by_session);
    if !totals.contains_key(&on_host(&session, host)) {
        let total = totals.remove(&session).unwrap_or_default();
        totals.insert(on_host(&session, host), total);
    }
}

/// Takes a Session's running total.
pub fn record(draft: &mut Draft, ticket: &mut Ticket, climate: &mut Climate, session: &SessionId, total: Tokens) {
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
        climate.spent_today = climate.spent_today.saturating_add(more.counted());
        draft.write(Write::AddDailySpend { day: climate.today.start, tokens: more });
        if ticket.status == Status::Running {
            ticket.state.watch.active_at = draft.now;
        }
        draft.save_quietly(ticket);
    }
}

pub fn warn(draft: &mut Draft, ticket: &mut Ticket, climate: &Climate) {
    if ticket.status != Status::Running || is_spent(draft.settings, ticket, climate) {
        return;
    }
    for Allowance { key, what, .. } in
        allowances(draft.settings, ticket, climate).into_iter().filter(|one| one.reached(80))
    {
        if ticket.state.spend.warned.insert(key) {
            draft.log("budget/warned", &ticket.id, &what);
            let warning =
                format!("Budget warning: 80% of {what} is used. At 100% you are stopped, so finish or report soon.");
            worker::urge(draft, ticket, warning);
        }
    }
}

/// Holds an open Ticket that may spend no more, and asks the operator.
pub fn enforce(draft: &mut Draft, ticket: &mut Ticket, climate: &Climate) {
    let spent = allowances(draft.settings, ticket, climate).into_iter().find(|allowance| allowance.reached(100));
    let Some(Allowance { key, what, .. }) = spent.filter(|_| ticket.status.is_open()) else { return };
    if !holds::put(draft, ticket, Hold::Budget, StopManner::AtOnce) {
        return;
    }
    let note =
        format!("It is held: {what} is used up. Ask the operator whether to resume it, which grants that again.");
    let body = json!({
        "kind": "budget_hold", "ticket_id": ticket.id, "title": ticket.title, "note": note,
        "tokens": ticket.state.spend.tokens.counted(),
    });
    // The day's budget is one question, however many Tickets it holds.
    let key = if is_own_spent(draft.settings, ticket) { format!("{}:{key}", ticket.id) } else { key };
    notice::post(draft, ticket, Producer::Decision, &format!("budget:{key}"), body);
}

/// Grants again whatever the Ticket has used up.
pub fn grant_again(draft: &mut Draft, ticket: &mut Ticket, climate: &mut Climate) {
    let [tokens, time, day] = allowances(draft.settings, ticket, climate).map(|allowance| allowance.reached(100));
    let spend = &mut ticket.state.spend;
    if tokens {
        spend.tokens_forgiven = spend.tokens.counted();
    }
    if time {
        spend.time_forgiven = spend.ran_for;
    }
    if day {
        climate.standing.state.daily_forgiven = Some((climate.today.start, climate.spent_today));
        draft.save_standing(&mut climate.standing);
    }
}
