//! What the workers really spend, and the gate before each of their model calls. If no call begins once a budget is
//! used up, it is passed by at most one call for each live Session.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use concierge_domain::Concierge;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::ids::{HostId, SessionId, TicketId};
use concierge_ports::records::money::{Money, Price};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::tokens::{ROUTERS, Tokens, TokensByModel};
use concierge_ports::store::error::StoreError;
use concierge_ports::store::traits::SpendingQuery;
use concierge_tests::unattended;

use crate::engine::now;
use crate::fairness::Fault;
use crate::ports::Unreliable;
use crate::run::Sim;

const TOKENS_PER_CALL: u64 = 60;
pub const MODELS: [&str; 2] = ["acme/pro", "acme/flash"];
/// Of one token of each, in thousandths.
const PRICES: [u64; 2] = [2, 1];

fn thousandths(model: &str, tokens: u64) -> u64 {
    MODELS.iter().position(|known| *known == model).map_or(0, |at| PRICES[at] * tokens)
}

fn cost(usage: &TokensByModel) -> u64 {
    usage.iter().map(|(model, tokens)| thousandths(model, tokens.input)).sum()
}

/// A Session's running total, and the models that have answered it, in turn.
#[derive(Clone, Default)]
struct Account {
    spent: u64,
    models: Vec<String>,
}

pub struct Ledger {
    accounts: BTreeMap<(HostId, SessionId), Account>,
    /// Each Router's running total.
    routers: BTreeMap<(HostId, SessionId), u64>,
    rng: fastrand::Rng,
}

impl Ledger {
    pub fn new(seed: u64) -> Self {
        Self { accounts: BTreeMap::new(), routers: BTreeMap::new(), rng: fastrand::Rng::with_seed(!seed) }
    }

    pub fn add_prices(&mut self, settings: &mut Settings) {
        let price = |each| Price { input: Money::of(each as f64 * 1000.0), ..Price::default() };
        settings.prices.0 = MODELS.map(String::from).into_iter().zip(PRICES.map(price)).collect();
        settings.ticket_cost_budget = Money::of([0.0, 0.5, 0.5][self.rng.usize(..3)]);
        settings.daily_cost_budget = Money::of([0.0, 2.5][self.rng.usize(..2)]);
    }
}

pub struct Meter {
    ticket: TicketId,
    session: SessionId,
    account: Account,
    outside: Arc<Unreliable>,
    clock: Arc<dyn Clock>,
}

impl Sim {
    pub fn meter(&self, ticket: &TicketId) -> Meter {
        let session = self.world.sessions.latest_worker(ticket);
        let account = self.ledger.accounts.get(&(self.world.settings.host.clone(), session.clone()));
        let (account, outside) = (account.cloned().unwrap_or_default(), self.outside.clone());
        Meter { ticket: ticket.clone(), session, account, outside, clock: self.world.clock.clone() }
    }

    /// A worker's call is answered. Now and then, the user picks another default.
    pub fn spend(&mut self, id: &TicketId) {
        let model = self.world.worker(id, |session| session.model.clone()).unwrap_or_default();
        let session = self.world.sessions.latest_worker(id);
        let account = self.ledger.accounts.entry((self.world.settings.host.clone(), session)).or_default();
        account.spent += TOKENS_PER_CALL;
        if account.models.last() != Some(&model) {
            account.models.push(model);
        }
        if !self.world.settings.prices.0.is_empty() && self.ledger.rng.u8(..10) == 0 {
            *self.world.model.name.lock().unwrap() = MODELS[self.ledger.rng.usize(..2)].into();
        }
    }

    /// Its total is told twice, as the shim does after a call and before the next.
    pub fn router_spends(&mut self, router: &SessionId) {
        let spent = self.ledger.routers.entry((self.world.settings.host.clone(), router.clone())).or_default();
        *spent += 1;
        let total = Tokens { input: *spent, ..Tokens::default() };
        for caller in [unattended(router.as_str()), unattended(router.as_str())] {
            self.engine.call(false, async move |core| drop(core.spent(&caller, total, None).await));
        }
    }

    /// What the reports add up is what the Tickets have counted, however the commits went.
    pub fn check_books(&self) {
        let rows = now(self.world.store.spending(SpendingQuery { by_ticket: true, ..Default::default() })).unwrap();
        let of_routers: u64 =
            rows.iter().filter(|row| row.ticket == Some(ROUTERS.into())).map(|row| row.tokens.input).sum();
        assert!(of_routers <= self.ledger.routers.values().sum(), "invariant 9: a Router's token is booked twice");
        for (id, ticket) in &self.checker.tickets {
            let booked: Tokens = rows.iter().filter(|row| row.ticket.as_ref() == Some(id)).map(|row| row.tokens).sum();
            let counted: Tokens = ticket.state.spend.by_session.values().copied().sum();
            assert_eq!(booked, counted, "invariant 9: {id} is booked wrongly");
        }
    }
}

impl Meter {
    pub fn total(&self) -> Tokens {
        Tokens { input: self.account.spent, ..Tokens::default() }
    }

    pub fn model(&self) -> Option<&str> {
        self.account.models.last().map(String::as_str)
    }

    pub async fn may_call(&self, core: &Concierge) -> bool {
        let (id, store, settings) = (&self.ticket, &self.outside.store, core.settings());
        let today = || {
            (
                <dyn Clock>::day_of(&*self.clock, self.clock.now()).start,
                self.outside.weather.lock().unwrap().clock_jumps,
            )
        };
        let day = today();
        let spent_today = now(store.daily_spend(day.0)).unwrap().counted();
        let query =
            SpendingQuery { from: Some(day.0), until: Some(day.0 + Duration::from_millis(1)), ..Default::default() };
        let rows = now(store.spending(query)).unwrap();
        let cost_today = rows.iter().map(|row| thousandths(&row.model, row.tokens.input)).sum();
        let failures = self.outside.state.lock().unwrap().store_failures;
        match core.may_call_model(&unattended(self.session.as_str()), self.total(), self.model(), 0).await {
            Ok(false) => {
                // A refusal that could not be stored looks like an interrupted turn.
                let state = self.outside.state.lock().unwrap();
                if state.is_disk_full {
                    self.outside.weather.lock().unwrap().hit(id, Fault::Disk);
                } else if state.store_failures != failures {
                    self.outside.weather.lock().unwrap().hit(id, Fault::Once);
                }
                return false;
            }
            // An engine that cannot answer stops no work. On a full disk it can.
            Err(error) if !matches!(error, Error::Store(StoreError::Full)) => return true,
            Ok(true) | Err(_) => {}
        }
        let is_within = |spent: u64, forgiven: u64, budget: u64| budget == 0 || spent < forgiven + budget;
        let (spend, installation) =
            (now(store.ticket(id)).unwrap().unwrap().state.spend, now(store.installation()).unwrap().state);
        assert!(
            is_within(self.account.spent, spend.tokens_forgiven, settings.ticket_token_budget),
            "invariant 9: {id} spends past its budget"
        );
        let forgiven = installation.daily_forgiven.filter(|(of, _)| *of == day.0);
        let is_allowed = is_within(spent_today, forgiven.map_or(0, |(_, spent)| spent), settings.daily_token_budget);
        assert!(is_allowed || today() != day, "invariant 9: {id} spends past the day's budget");

        let budget = |money: Money| (money.units() * 1000.0) as u64;
        let least = self.account.models.iter().map(|model| thousandths(model, self.account.spent)).min().unwrap_or(0);
        let is_allowed = is_within(least, cost(&spend.cost_forgiven), budget(settings.ticket_cost_budget));
        assert!(is_allowed, "invariant 9: {id} costs more than its budget");
        let forgiven =
            installation.daily_cost_forgiven.filter(|(of, _)| *of == day.0).map_or(0, |(_, spent)| cost(&spent));
        let is_allowed = is_within(cost_today, forgiven, budget(settings.daily_cost_budget));
        assert!(is_allowed || today() != day, "invariant 9: {id} costs more than the day's budget");
        true
    }
}
