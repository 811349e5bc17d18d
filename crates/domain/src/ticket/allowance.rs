//! What a Ticket, and all work in a day, may spend.

use concierge_ports::records::installation::Installation;
use concierge_ports::records::money::Money;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Day;
use concierge_ports::records::tokens::{Tokens, TokensByModel};
use concierge_ports::why::{self, Why};

use crate::ticket::model;

/// The pause, the incidents and today's spending, which apply to all Tickets.
pub struct GlobalState {
    pub installation: Installation,
    pub today: Day,
    /// Today's tokens. This and `today_by_model` are loaded only if a daily budget needs them.
    pub spent_today: u64,
    pub today_by_model: TokensByModel,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Tokens,
    Time,
    Cost,
    /// A model with no price is used under a cost budget, which cannot count it.
    Unpriced,
    DailyTokens,
    DailyCost,
}

pub struct Allowance {
    pub measure: Measure,
    /// Identifies the allowance. It changes each time the operator grants more, so that the warning and the question
    /// come again.
    pub key: String,
    pub what: Why,
    used: u128,
    limit: u128,
}

impl Allowance {
    pub fn reached(&self, percent: u128) -> bool {
        self.limit > 0 && self.used.saturating_mul(100) >= self.limit.saturating_mul(percent)
    }
}

fn own_tokens(settings: &Settings, ticket: &Ticket) -> Allowance {
    let spend = &ticket.state.spend;
    let limit = spend.token_budget.unwrap_or(settings.ticket_token_budget);
    Allowance {
        measure: Measure::Tokens,
        key: format!("tokens:{}:{limit}", spend.tokens_forgiven),
        what: why::token_budget(limit),
        used: spend.tokens.counted().saturating_sub(spend.tokens_forgiven).into(),
        limit: limit.into(),
    }
}

fn own_time(settings: &Settings, ticket: &Ticket) -> Allowance {
    let spend = &ticket.state.spend;
    let limit = settings.ticket_run_limit;
    Allowance {
        measure: Measure::Time,
        key: format!("time:{}:{}", spend.time_forgiven.as_millis(), limit.as_millis()),
        what: why::time_budget(limit.as_secs().div_ceil(60)),
        used: spend.ran_for.saturating_sub(spend.time_forgiven).as_millis(),
        limit: limit.as_millis(),
    }
}

fn own_cost(settings: &Settings, ticket: &Ticket) -> Allowance {
    let spend = &ticket.state.spend;
    let limit = settings.ticket_cost_budget;
    let forgiven = settings.prices.total(&spend.cost_forgiven).0;
    Allowance {
        measure: Measure::Cost,
        key: format!("cost:{forgiven}:{}", limit.0),
        what: why::cost_budget(limit.in_words(settings.currency.as_deref())),
        used: settings.prices.total(&spend.by_model).0.saturating_sub(forgiven),
        limit: limit.0,
    }
}

pub fn has_cost_budget(settings: &Settings) -> bool {
    settings.ticket_cost_budget.max(settings.daily_cost_budget) > Money::ZERO
}

/// The Ticket's models that have no price, and that the operator has not allowed without one.
pub fn uncounted<'a>(settings: &Settings, ticket: &'a Ticket) -> Vec<&'a str> {
    let spend = &ticket.state.spend;
    let mut models: Vec<_> = spend.by_model.keys().chain(model::current(ticket)).map(String::as_str).collect();
    models.retain(|it| !it.is_empty() && settings.prices.get(it).is_none() && !spend.unpriced_allowed.contains(*it));
    models.sort_unstable();
    models.dedup();
    models
}

fn unpriced(settings: &Settings, ticket: &Ticket) -> Allowance {
    let models = if has_cost_budget(settings) { uncounted(settings, ticket).join(", ") } else { String::new() };
    let key = format!("unpriced:{models}");
    let used = (!models.is_empty()).into();
    Allowance { measure: Measure::Unpriced, key, what: Why::Quote(models), used, limit: 1 }
}

fn daily_tokens(settings: &Settings, global: &GlobalState) -> Allowance {
    let day = global.today.start;
    let limit = settings.daily_token_budget;
    let forgiven = global.installation.state.daily_forgiven.filter(|(of, _)| *of == day).map_or(0, |(_, spent)| spent);
    Allowance {
        measure: Measure::DailyTokens,
        key: format!("daily:{}:{forgiven}:{limit}", day.0),
        what: why::daily_token_budget(limit),
        used: global.spent_today.saturating_sub(forgiven).into(),
        limit: limit.into(),
    }
}

fn daily_cost(settings: &Settings, global: &GlobalState) -> Allowance {
    let day = global.today.start;
    let limit = settings.daily_cost_budget;
    let forgiven = global.installation.state.daily_cost_forgiven.as_ref().filter(|(of, _)| *of == day);
    let forgiven = forgiven.map_or(0, |(_, spent)| settings.prices.total(spent).0);
    Allowance {
        measure: Measure::DailyCost,
        key: format!("daily-cost:{}:{forgiven}:{}", day.0, limit.0),
        what: why::daily_cost_budget(limit.in_words(settings.currency.as_deref())),
        used: settings.prices.total(&global.today_by_model).0.saturating_sub(forgiven),
        limit: limit.0,
    }
}

fn own(settings: &Settings, ticket: &Ticket) -> [Allowance; 4] {
    [own_tokens, own_time, own_cost, unpriced].map(|allowance| allowance(settings, ticket))
}

fn daily(settings: &Settings, global: &GlobalState) -> [Allowance; 2] {
    [daily_tokens, daily_cost].map(|allowance| allowance(settings, global))
}

pub fn all(settings: &Settings, ticket: &Ticket, global: &GlobalState) -> Vec<Allowance> {
    own(settings, ticket).into_iter().chain(daily(settings, global)).collect()
}

pub fn is_spent(settings: &Settings, ticket: &Ticket, global: &GlobalState) -> bool {
    is_own_spent(settings, ticket) || is_day_spent(settings, global)
}

pub fn is_own_spent(settings: &Settings, ticket: &Ticket) -> bool {
    own(settings, ticket).iter().any(|allowance| allowance.reached(100))
}

pub fn is_day_spent(settings: &Settings, global: &GlobalState) -> bool {
    daily(settings, global).iter().any(|allowance| allowance.reached(100))
}

impl GlobalState {
    pub fn add(&mut self, model: &str, tokens: Tokens) {
        self.spent_today = self.spent_today.saturating_add(tokens.counted());
        *self.today_by_model.entry(model.into()).or_default() += tokens;
    }
}
