//! Adding up results.

use std::collections::BTreeMap;
use std::time::Duration;

use concierge_ports::inbound::stats::{CountedResult, Figures, ResultOutcome, WaitingShare};
use concierge_ports::inbound::views::cost::Cost;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::money::Money;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::tokens::{Spending, Tokens};

use crate::stats::settled::Settled;
use crate::text::redactor::Redactor;
use crate::ticket::{cost, view};

const TITLE_CHARS: usize = 60;

/// What was spent on the results of a period.
pub struct Ledger<'a> {
    settings: &'a Settings,
    by_ticket: BTreeMap<Option<TicketId>, Vec<Spending>>,
    /// What Routers and the assessor have spent. Each result bears an equal share of it.
    shared: Vec<Spending>,
    /// The number of results in the period, in all projects.
    shares: usize,
}

impl<'a> Ledger<'a> {
    pub fn new(settings: &'a Settings, own: Vec<Spending>, shared: Vec<Spending>, shares: usize) -> Self {
        let mut by_ticket = BTreeMap::<_, Vec<_>>::new();
        for row in own {
            by_ticket.entry(row.ticket.clone()).or_default().push(row);
        }
        Self { settings, by_ticket, shared, shares }
    }

    fn own_rows(&self, result: &Settled) -> Vec<&Spending> {
        result.tickets().filter_map(|ticket| self.by_ticket.get(&Some(ticket.id.clone()))).flatten().collect()
    }

    /// The share of that many results. It is rounded up, so that a model with no price never drops out of it.
    fn share_of(&self, results: usize) -> Vec<Spending> {
        let part = |count: u64| count.saturating_mul(results as u64).div_ceil(self.shares.max(1) as u64);
        let row = |(model, Tokens { input, output, cache_read })| {
            let tokens = Tokens { input: part(input), output: part(output), cache_read: part(cache_read) };
            Spending { model, tokens, ..Spending::default() }
        };
        cost::by_model(&self.shared).into_iter().map(row).collect()
    }

    fn cost<'b>(&self, rows: impl IntoIterator<Item = &'b Spending>) -> Option<Cost> {
        cost::of(self.settings, &cost::by_model(rows))
    }

    pub fn figures(&self, name: Option<String>, results: &[&Settled]) -> Figures {
        let count = |outcome| results.iter().filter(|result| result.outcome == outcome).count();
        let landed = results.iter().filter(|result| result.outcome.is_landed()).count();
        let share = self.share_of(results.len());
        let cost = self.cost(results.iter().flat_map(|result| self.own_rows(result)).chain(&share));
        Figures {
            name,
            results: results.len(),
            landed,
            first_try: count(ResultOutcome::FirstTry),
            revised: count(ResultOutcome::Revised),
            reverted: count(ResultOutcome::Reverted),
            discarded: count(ResultOutcome::Discarded),
            failed: count(ResultOutcome::Failed),
            cancelled: count(ResultOutcome::Cancelled),
            nothing_to_land: count(ResultOutcome::NothingToLand),
            cost_per_landed: cost.clone().and_then(|cost| divided(cost, landed)),
            cost,
            routers_cost: self.cost(&share),
            median_to_land_ms: median(results.iter().filter_map(|result| result.time_to_land()).collect()).map(millis),
            waiting: waiting(results),
        }
    }

    pub fn line(&self, redactor: &Redactor, group: Option<String>, result: &Settled) -> CountedResult {
        let first = result.family.first;
        CountedResult {
            id: result.last.id.clone(),
            title: redactor.clip(&first.title, TITLE_CHARS),
            title_note: view::line(first).title_note,
            group,
            outcome: result.outcome,
            at: result.at,
            cost: self.cost(self.own_rows(result)),
            to_land_ms: result.time_to_land().map(millis),
            waited_ms: result.time_waited().map(millis),
        }
    }
}

fn divided(cost: Cost, count: usize) -> Option<Cost> {
    (count > 0).then(|| Cost { amount: cost.amount.map(|amount| Money(amount.0.div_ceil(count as u128))), ..cost })
}

fn median(mut times: Vec<Duration>) -> Option<Duration> {
    times.sort();
    let upper = *times.get(times.len() / 2)?;
    let lower = times[(times.len() - 1) / 2];
    Some((lower + upper) / 2)
}

fn waiting(results: &[&Settled]) -> Option<WaitingShare> {
    let known = Vec::from_iter(results.iter().filter_map(|result| result.time_waited().zip(result.time_to_land())));
    (!known.is_empty()).then(|| WaitingShare {
        results: known.len(),
        waited_ms: millis(known.iter().map(|(waited, _)| *waited).sum()),
        to_land_ms: millis(known.iter().map(|(_, to_land)| *to_land).sum()),
    })
}

fn millis(time: Duration) -> u64 {
    u64::try_from(time.as_millis()).unwrap_or(u64::MAX)
}
