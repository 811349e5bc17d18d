//! Sources with a limit on the Tickets that they start in an hour (invariant 17).

use std::collections::BTreeMap;
use std::time::Duration;

use concierge_ports::inbound::commands::NewSource;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_tests::new_source;

use crate::World;
use crate::engine::{Task, now};
use crate::run::Sim;

const LIMIT: usize = 2;

/// When each Source has let a Ticket into the queue, since the clock last jumped.
#[derive(Default)]
pub struct Turns(BTreeMap<String, Vec<Timestamp>>);

pub fn waits(ticket: &Ticket) -> bool {
    ticket.has(Hold::HourlyLimit)
}

impl Turns {
    pub fn check_move(&mut self, world: &World, task: &Task, before: Option<&Ticket>, after: &Ticket) {
        let takes_turn = match before {
            // The operator may let one go ahead of its turn.
            Some(before) => waits(before) && matches!(task, Task::Step(_)),
            None => after.reopened_from.is_none() && after.state.filers.is_empty() && after.state.resolves.is_none(),
        };
        let is_let_in =
            takes_turn && !waits(after) && after.status().is_open() && after.updated_at <= world.clock.now();
        let Some(id) = after.source_origin.as_ref().filter(|_| is_let_in) else { return };
        let sources = now(world.store.sources()).unwrap();
        if sources.iter().any(|source| source.id.as_str() == id && source.hourly_limit().is_some()) {
            let times = self.0.entry(id.clone()).or_default();
            times.retain(|at| *at <= after.updated_at && after.updated_at.since(*at) < Duration::from_hours(1));
            times.push(after.updated_at);
            assert!(times.len() <= LIMIT, "invariant 17: {} is one too many for {id} in an hour", after.id);
        }
    }
}

impl Sim {
    pub fn source(&self, kind: &str, id: &str, people: &[&str]) -> NewSource {
        let mut source = new_source(kind, id, people);
        if self.has_hourly_limit {
            source.flags.0.insert("tickets-per-hour".into(), vec![LIMIT.to_string()]);
        }
        source
    }
}
