//! What a Ticket, and all work in a day, may spend.

use concierge_ports::records::installation::Installation;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Day;

/// What holds for all Tickets at this moment.
pub struct GlobalState {
    pub standing: Installation,
    pub today: Day,
    pub spent_today: u64,
}

pub struct Allowance {
    /// Changes with each grant, so that each allowance has its own warning and its own question.
    pub key: String,
    pub what: String,
    used: u64,
    limit: u64,
}

impl Allowance {
    pub fn reached(&self, percent: u64) -> bool {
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

fn daily(settings: &Settings, global: &GlobalState) -> Allowance {
    let (day, limit) = (global.today.start, settings.daily_token_budget);
    let forgiven = global.standing.state.daily_forgiven.filter(|(of, _)| *of == day).map_or(0, |(_, spent)| spent);
    Allowance {
        key: format!("daily:{}:{forgiven}:{limit}", day.0),
        what: format!("today's budget of {limit} tokens for all work"),
        used: global.spent_today.saturating_sub(forgiven),
        limit,
    }
}

pub fn all(settings: &Settings, ticket: &Ticket, global: &GlobalState) -> [Allowance; 3] {
    [own_tokens(settings, ticket), own_time(settings, ticket), daily(settings, global)]
}

pub fn is_spent(settings: &Settings, ticket: &Ticket, global: &GlobalState) -> bool {
    all(settings, ticket, global).iter().any(|allowance| allowance.reached(100))
}

pub fn is_own_spent(settings: &Settings, ticket: &Ticket) -> bool {
    own_tokens(settings, ticket).reached(100) || own_time(settings, ticket).reached(100)
}

pub fn is_day_spent(settings: &Settings, global: &GlobalState) -> bool {
    daily(settings, global).reached(100)
}
