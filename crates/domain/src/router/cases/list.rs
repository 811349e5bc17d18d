//! `superagent_list`: how the work stands, and what was done before.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::ListQuery;
use concierge_ports::inbound::views::listing::{Listed, Totals};
use concierge_ports::store::search::Found;
use concierge_ports::store::traits::SpendingQuery;
use concierge_ports::why::Locale;

use crate::concierge::Concierge;
use crate::costs::lines;
use crate::router::listing;

const ALERTS: usize = 3;
const MODELS: usize = 6;

impl Concierge {
    pub(crate) async fn list_for(&self, caller: &Caller, query: &ListQuery) -> Result<Listed, Error> {
        self.as_router(caller).await?;
        let store = self.store();
        let clock = &*self.ports.clock;
        let search = listing::search(clock, query)?;
        let Found { tickets, by_status, needy, ids } = store.search(search.clone()).await?;
        let only = search.wants_ids.then_some(ids);
        let from = search.since;
        let until = search.until;
        let project = search.project;
        let spending = store.spending(SpendingQuery { from, until, project, tickets: only, by_ticket: false }).await?;
        let models = self.catalogue_of(&self.settings.host).await?.0;
        let all = by_status.values().sum();
        let shown = query.offset.saturating_add(tickets.len() as u32);
        self.require_known_project(query.project.as_ref().filter(|_| all == 0)).await?;
        let redactor = self.redactor(Locale::English).await?;
        let activities = self.queue_activities(&tickets).await?;
        Ok(Listed {
            totals: Totals {
                all,
                by_status,
                needs_operator: needy,
                spent: lines::for_router(&self.settings, clock, &spending),
            },
            paused: store.installation().await?.state.paused_at.is_some(),
            alerts: store
                .alerts()
                .await?
                .iter()
                .rev()
                .take(ALERTS)
                .map(|alert| redactor.line(&alert.detail.english()))
                .collect(),
            models: models.into_iter().take(MODELS).map(|model| model.name).collect(),
            tickets: tickets
                .iter()
                .map(|ticket| listing::row(&self.settings, clock, &redactor, &activities, ticket))
                .collect(),
            note: listing::no_match_note(query).filter(|_| all == 0),
            next_offset: (u64::from(shown) < all).then_some(shown),
        })
    }
}
