//! What came of each message from outside, page by page.

use concierge_ports::inbound::panel::Start;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::panel::outside::{DecisionOutcome, DecisionPage, TriggerOutcome, TriggerPage};
use concierge_ports::records::ids::{SourceId, TicketId, TriggerId};
use concierge_ports::records::trigger::Place;
use concierge_ports::store::board::Slice;
use concierge_ports::store::search::{FoundTriggers, TriggerSearch};
use concierge_ports::why::{self, Locale};

use crate::concierge::Concierge;
use crate::limits;
use crate::panel::outside;
use crate::reference::Reference;

const PAGE_SIZE: u32 = 20;
/// How many Triggers one request searches, which takes some tens of milliseconds.
const TRIGGERS_SEARCHED: u32 = 20_000;
const EDGES_READ: u32 = 20;

fn offset(page: u32) -> u32 {
    page.saturating_sub(1).saturating_mul(PAGE_SIZE)
}

impl Concierge {
    pub(super) async fn trigger_page(
        &self,
        source: SourceId,
        search: &str,
        start: Start,
        locale: Locale,
    ) -> Result<TriggerPage, Error> {
        limits::at_most(why::search_words(), search, limits::SEARCH_CHARS)?;
        let text = search.trim().to_owned();
        let (from, reach, offset) = match start {
            Start::From(place) => (place, (!text.is_empty()).then_some(TRIGGERS_SEARCHED), 0),
            Start::Page(page) => (Place::NEWEST, None, offset(page)),
        };
        let search = TriggerSearch { source, text, from, reach, slice: Slice { offset, limit: PAGE_SIZE } };
        let FoundTriggers { triggers: found, next } = self.store().search_triggers(search).await?;
        let redactor = self.redactor(locale).await?;
        let mut triggers = Vec::new();
        for trigger in found {
            let decision = self.store().decision(&trigger.id).await?;
            triggers.push(TriggerOutcome {
                trigger: outside::trigger(&redactor, &trigger),
                decision: decision.map(|decision| outside::decision(&redactor, decision, Some(&trigger))),
                tickets: self.tickets_reached_by(&trigger.id).await?,
            });
        }
        Ok(TriggerPage { triggers, has_more: next.is_some(), next })
    }

    pub(super) async fn decision_page(&self, search: &str, page: u32, locale: Locale) -> Result<DecisionPage, Error> {
        limits::at_most(why::search_words(), search, limits::SEARCH_CHARS)?;
        // One row more than a page tells whether there is another page.
        let mut found = self.store().decisions_holding(search.trim(), offset(page), PAGE_SIZE + 1).await?;
        let has_more = found.len() > PAGE_SIZE as usize;
        found.truncate(PAGE_SIZE as usize);
        let redactor = self.redactor(locale).await?;
        let mut decisions = Vec::new();
        for decision in found {
            let trigger = self.store().trigger(&decision.trigger_id).await?;
            let tickets = self.tickets_reached_by(&decision.trigger_id).await?;
            let decision = outside::decision(&redactor, decision, trigger.as_ref());
            decisions.push(DecisionOutcome { decision, tickets });
        }
        Ok(DecisionPage { decisions, has_more })
    }

    async fn tickets_reached_by(&self, trigger: &TriggerId) -> Result<Vec<TicketId>, Error> {
        let edges = self.store().edges_to(&Reference::Trigger(trigger.clone()).to_string(), EDGES_READ).await?;
        let mut tickets = Vec::new();
        for edge in edges {
            if let Ok(Reference::Ticket(id)) = edge.from.parse()
                && !tickets.contains(&id)
            {
                tickets.push(id);
            }
        }
        Ok(tickets)
    }
}
