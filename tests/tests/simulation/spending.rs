//! What the workers really spend, and the gate before each of their model calls. If no call begins once a budget is
//! used up, it is passed by at most one call for each live Session.

use std::collections::BTreeMap;
use std::sync::Arc;

use concierge_domain::Concierge;
use concierge_ports::{Clock, Error, HarnessSignals, HostId, StoreError, TicketId, Tokens};
use concierge_tests::worker;

use crate::fairness::Fault;
use crate::ports::Unreliable;
use crate::run::Sim;

const TOKENS_PER_CALL: u64 = 60;

/// Each Session's running total.
#[derive(Default)]
pub struct Ledger(BTreeMap<(HostId, TicketId), u64>);

impl Ledger {
    pub fn spend(&mut self, host: &HostId, ticket: &TicketId) {
        *self.0.entry((host.clone(), ticket.clone())).or_default() += TOKENS_PER_CALL;
    }
}

pub struct Meter {
    ticket: TicketId,
    spent: u64,
    outside: Arc<Unreliable>,
    clock: Arc<dyn Clock>,
}

impl Sim {
    pub fn meter(&self, ticket: &TicketId) -> Meter {
        let spent = self.ledger.0.get(&(self.world.settings.host.clone(), ticket.clone())).copied().unwrap_or(0);
        Meter { ticket: ticket.clone(), spent, outside: self.outside.clone(), clock: self.world.clock.clone() }
    }
}

impl Meter {
    pub fn total(&self) -> Tokens {
        Tokens { input: self.spent, ..Tokens::default() }
    }

    pub async fn may_call(&self, core: &Concierge) -> bool {
        let (id, store, settings) = (&self.ticket, &self.outside.store, core.settings());
        let today = || (self.clock.day_of(self.clock.now()).start, self.outside.weather.lock().unwrap().clock_jumps);
        let day = today();
        let spent_today = store.daily_spend(day.0).await.unwrap().counted();
        let failures = self.outside.state.lock().unwrap().store_failures;
        match core.may_call_model(&worker(id), self.total()).await {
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
        let forgiven = store.ticket(id).await.unwrap().unwrap().state.spend.tokens_forgiven;
        assert!(
            is_within(self.spent, forgiven, settings.ticket_token_budget),
            "invariant 9: {id} spends past its budget"
        );
        let forgiven = store.standing().await.unwrap().state.daily_forgiven.filter(|(of, _)| *of == day.0);
        let is_allowed = is_within(spent_today, forgiven.map_or(0, |(_, spent)| spent), settings.daily_token_budget);
        assert!(is_allowed || today() != day, "invariant 9: {id} spends past the day's budget");
        true
    }
}
