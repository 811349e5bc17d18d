//! Adding up what was spent.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use concierge_ports::inbound::views::cost::{Cost, CostLine, CostsBy};
use concierge_ports::inbound::views::listing::Spent;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::tokens::{Spending, Tokens};

use crate::ticket::cost;

/// How many lines a Router gets for each grouping. Seven lines are a week of days.
const LINES_FOR_ROUTER: usize = 7;

pub fn total<'a>(settings: &Settings, rows: impl IntoIterator<Item = &'a Spending>) -> CostLine {
    let usage = cost::by_model(rows);
    CostLine { name: None, title: None, tokens: usage.values().copied().sum(), cost: cost::of(settings, &usage) }
}

/// Groups the rows. Days are sorted with the latest first, and other groups with the most expensive first.
pub fn grouped(settings: &Settings, clock: &dyn Clock, rows: &[Spending], by: CostsBy) -> Vec<CostLine> {
    let mut groups = BTreeMap::<String, Vec<_>>::new();
    for row in rows {
        let name = match by {
            CostsBy::Ticket => row.ticket.as_ref().map(ToString::to_string).unwrap_or_default(),
            CostsBy::Project => row.project.clone().unwrap_or_default(),
            CostsBy::Model => row.model.clone(),
            CostsBy::Day => row.day.in_zone(clock.zone()).date().to_string(),
        };
        groups.entry(name).or_default().push(row);
    }
    let line =
        |(name, rows): (String, _)| CostLine { name: Some(name).filter(|it| !it.is_empty()), ..total(settings, rows) };
    let mut lines: Vec<_> = groups.into_iter().map(line).collect();
    match by {
        CostsBy::Day => lines.reverse(),
        _ => {
            lines.sort_by_key(|line| Reverse((line.cost.as_ref().and_then(|cost| cost.amount), line.tokens.counted())))
        }
    }
    lines
}

pub fn in_words(tokens: Tokens, cost: Option<&Cost>) -> Option<String> {
    cost.map(|cost| format!("{cost}, {} tokens", tokens.counted()))
}

pub fn for_router(settings: &Settings, clock: &dyn Clock, rows: &[Spending]) -> Option<Spent> {
    let told = |by| {
        let lines = grouped(settings, clock, rows, by);
        let more = lines.len().checked_sub(LINES_FOR_ROUTER).filter(|more| *more > 0);
        let line = |CostLine { name, tokens, cost, .. }| {
            Some((name.unwrap_or("(none)".into()), in_words(tokens, cost.as_ref())?.into()))
        };
        let rest = more.map(|more| ("(not shown)".into(), format!("{more} more, which the total includes").into()));
        lines.into_iter().take(LINES_FOR_ROUTER).filter_map(line).chain(rest).collect()
    };
    let CostLine { tokens, cost, .. } = total(settings, rows);
    Some(Spent {
        total: in_words(tokens, cost.as_ref())?,
        note: cost?.note,
        by_project: told(CostsBy::Project),
        by_model: told(CostsBy::Model),
        by_day: told(CostsBy::Day),
    })
}
