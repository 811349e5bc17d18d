//! The words in which scenarios speak of schedules.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{ScheduleAction, ScheduleOrder, Tools};
use concierge_ports::inbound::views::schedules::Scheduled;
use concierge_ports::records::ids::TicketId;
use concierge_ports::store::traits::TicketQuery;

use crate::world::World;

pub fn schedule_order(action: ScheduleAction, id: &str) -> ScheduleOrder {
    ScheduleOrder { action, id: Some(id.into()), ..ScheduleOrder::default() }
}

pub fn new_schedule(id: &str, cron: &str) -> ScheduleOrder {
    let text = format!("Run the smoke test of {id} and read logs/today.txt");
    ScheduleOrder { cron: Some(cron.into()), text: Some(text), ..schedule_order(ScheduleAction::Add, id) }
}

impl<S> World<S> {
    pub async fn order(&self, caller: &Caller, order: ScheduleOrder) -> Result<Scheduled, Error> {
        let answer = self.core.schedule(caller, order).await;
        self.settle().await;
        answer
    }

    pub async fn add_schedule(&self, caller: &Caller, id: &str, cron: &str) -> Scheduled {
        self.order(caller, new_schedule(id, cron)).await.unwrap()
    }

    /// The Tickets of all schedules, oldest first.
    pub async fn runs(&self) -> Vec<TicketId> {
        let all = self.ports.store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX).await.unwrap();
        all.into_iter().rev().filter(|ticket| ticket.state.scheduled.is_some()).map(|ticket| ticket.id).collect()
    }
}
