//! `concierge stats`, `superagent_stats` and the panel's figures.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::stats::{Recap, Stats, StatsQuery};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::{LocalTime, Timestamp};
use concierge_ports::records::tokens::ROUTERS;
use concierge_ports::store::board::{BoardQuery, Listing, Order, Slice, TicketClass, Window};
use concierge_ports::store::traits::{SpendingQuery, TicketQuery};
use concierge_ports::why::Locale;

use crate::concierge::Concierge;
use crate::stats::family::{self, Tickets};
use crate::stats::figures::Ledger;
use crate::stats::settled::Settled;
use crate::stats::{period, recap};

impl Concierge {
    /// It reads the Tickets of the period and their relatives, so a longer history does not slow it.
    pub async fn stats(&self, StatsQuery { since, project, by, list }: StatsQuery) -> Result<Stats, Error> {
        let since = period::start(&*self.ports.clock, since.as_deref())?;
        let board = self.store().board(closed_and_touched(since)).await?;
        let classes = board.censuses.iter().flatten();
        let needs_operator = classes.filter(|(class, _)| class.needy).map(|(_, count)| count).sum();
        let tickets = self.with_relatives(board.lists.into_iter().flat_map(|list| list.items).collect()).await?;

        let mut results = Vec::from_iter(family::all(&tickets).into_iter().filter_map(Settled::of));
        results.retain(|result| result.at >= since && !result.last.test);
        let shares = results.len();
        results.retain(|result| project.is_none() || result.project() == project.as_ref());
        results.sort_by_key(|result| Reverse(result.at));
        self.require_known_project(project.as_ref().filter(|_| results.is_empty())).await?;

        let ledger = self.ledger(&results, since, shares).await?;
        let redactor = self.redactor(Locale::English).await?;
        let group_of = |result: &Settled| result.group(by?).map(|name| redactor.line(&name));
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for result in results.iter().filter(|_| by.is_some()) {
            members.entry(group_of(result)).or_default().push(result);
        }
        let mut groups = Vec::from_iter(members.into_iter().map(|(name, results)| ledger.figures(name, &results)));
        groups.sort_by_key(|group| Reverse(group.results));
        let total = ledger.figures(None, &Vec::from_iter(&results));
        let lines = results.iter().map(|result| ledger.line(&redactor, group_of(result), result));
        Ok(Stats { since, by, total, groups, needs_operator, results: list.then(|| lines.collect()) })
    }

    pub(crate) async fn recap_for(&self, caller: &Caller, query: StatsQuery) -> Result<Recap, Error> {
        self.as_router(caller).await?;
        let store = self.store();
        let stats = self.stats(StatsQuery { list: true, ..query.clone() }).await?;
        let redactor = self.redactor(Locale::English).await?;
        let mut needy = store.tickets(TicketQuery::NeedingAttention, u32::MAX).await?;
        if let Some(project) = &query.project {
            needy.retain(|ticket| ticket.state.checkout.as_ref().is_some_and(|own| own.project == *project));
        }
        let mut alerts = store.alerts().await?;
        alerts.reverse();
        Ok(Recap {
            needs_operator: recap::needy(&redactor, needy),
            alerts: recap::shortlist(alerts, |alert| redactor.line(&alert.detail.english())),
            since: LocalTime::new(stats.since, &self.ports.clock.zone()).shown,
            figures: stats.total.in_words().join(" "),
            note: stats.total.cost.and_then(|cost| cost.note),
            groups: stats.by.map(|_| recap::shortlist(stats.groups, recap::group)),
            ended: recap::ended(stats.results.unwrap_or_default()),
            open: store.open_counts().await?,
            paused: store.installation().await?.state.paused_at.is_some(),
        })
    }

    /// Adds the other Tickets of the same results, however old they are.
    async fn with_relatives(&self, found: Vec<Ticket>) -> Result<Tickets, Error> {
        let mut wanted = Vec::from_iter(found.iter().flat_map(family::relatives));
        let mut tickets = Tickets::from_iter(found.into_iter().map(|ticket| (ticket.id.clone(), ticket)));
        while let Some(id) = wanted.pop() {
            if !tickets.contains_key(&id)
                && let Some(ticket) = self.store().ticket(&id).await?
            {
                wanted.extend(family::relatives(&ticket));
                tickets.insert(id, ticket);
            }
        }
        Ok(tickets)
    }

    /// A goal's and a reopened Ticket's own totals include other Tickets' tokens, so this takes the rows of spending.
    async fn ledger(&self, results: &[Settled<'_>], since: Timestamp, shares: usize) -> Result<Ledger<'_>, Error> {
        let by_ticket = SpendingQuery { by_ticket: true, ..SpendingQuery::default() };
        let ids = results.iter().flat_map(Settled::tickets).map(|ticket| ticket.id.clone()).collect();
        let own = self.store().spending(SpendingQuery { tickets: Some(ids), ..by_ticket.clone() }).await?;
        let from = Some(self.ports.clock.day_of(since).start);
        let mut shared = self.store().spending(SpendingQuery { from, ..by_ticket }).await?;
        shared.retain(|row| row.ticket.as_ref().is_none_or(|id| id.as_str() == ROUTERS));
        Ok(Ledger::new(&self.settings, own, shared, shares))
    }
}

/// Every change of a result's outcome touches its Ticket, so these include all results that have ended since then.
fn closed_and_touched(since: Timestamp) -> BoardQuery {
    let listing = Listing {
        classes: TicketClass::all().filter(|class| !class.test && !class.status.is_open()).collect(),
        window: Window::touched_since(since),
        search: None,
        order: Order::Moment,
        slice: Slice { offset: 0, limit: u32::MAX },
    };
    BoardQuery { windows: vec![Window::EVER], listings: vec![listing], ..BoardQuery::default() }
}
