//! What tokens cost at the prices in the config. No amount is stored, so a price that is added later covers the past.

use concierge_ports::inbound::views::cost::Cost;
use concierge_ports::records::money::Money;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Day;
use concierge_ports::records::tokens::{ROUTERS, Spending, Tokens, TokensByModel};
use concierge_ports::store::change::Write;

use crate::change::draft::Draft;

/// Books tokens under their day, Ticket and model. The assessor has no Ticket.
pub fn book(draft: &mut Draft, day: Day, ticket: Option<&Ticket>, model: &str, tokens: Tokens) {
    let project = ticket.and_then(|ticket| Some(ticket.state.checkout.as_ref()?.project.clone()));
    let ticket = ticket.map(|ticket| ticket.id.clone());
    add(draft, Spending { day: day.start, ticket, project, model: model.into(), tokens });
}

pub fn book_for_routers(draft: &mut Draft, day: Day, model: &str, tokens: Tokens) {
    add(draft, Spending { day: day.start, ticket: Some(ROUTERS.into()), project: None, model: model.into(), tokens });
}

fn add(draft: &mut Draft, spending: Spending) {
    draft.write(Write::AddDailySpend { day: spending.day, tokens: spending.tokens });
    if spending.tokens != Tokens::default() {
        draft.write(Write::AddSpending(spending));
    }
}

pub fn by_model<'a>(rows: impl IntoIterator<Item = &'a Spending>) -> TokensByModel {
    let mut usage = TokensByModel::new();
    for row in rows {
        *usage.entry(row.model.clone()).or_default() += row.tokens;
    }
    usage
}

/// The cost of `total`, of which `known` is the part whose models were recorded.
pub fn of_total(settings: &Settings, total: Tokens, known: &TokensByModel) -> Option<Cost> {
    let mut usage = known.clone();
    usage.remove("");
    usage.insert(String::new(), total.beyond(usage.values().copied().sum()));
    of(settings, &usage)
}

pub fn of_ticket(settings: &Settings, ticket: &Ticket) -> Option<Cost> {
    of_total(settings, ticket.state.spend.tokens, &ticket.state.spend.by_model)
}

pub fn of(settings: &Settings, usage: &TokensByModel) -> Option<Cost> {
    let used = usage.iter().filter(|(_, tokens)| **tokens != Tokens::default()).map(|(model, _)| model.as_str());
    let (priced, unpriced): (Vec<_>, Vec<_>) = used.partition(|model| settings.prices.get(model).is_some());
    if priced.is_empty() && unpriced.is_empty() {
        return None;
    }
    // An amount of zero is left out if some tokens have no price, since it would read as free.
    let amount = Some(settings.prices.total(usage)).filter(|amount| unpriced.is_empty() || *amount > Money::ZERO);
    let names = |nameless| unpriced.iter().map(move |model| if model.is_empty() { nameless } else { *model });
    let partial = if amount.is_some() { "partial: " } else { "" };
    let lacking = Vec::from_iter(names("tokens whose model was not recorded")).join(", ");
    Some(Cost {
        amount,
        currency: amount.and(settings.currency.clone()),
        unpriced: (!unpriced.is_empty()).then(|| names("unknown").map(Into::into).collect()),
        note: (!unpriced.is_empty()).then(|| format!("{partial}the config's `prices` has no price for {lacking}")),
    })
}
