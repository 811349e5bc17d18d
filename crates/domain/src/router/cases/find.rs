//! Finding Tickets from the command line.

use concierge_ports::inbound::commands::{OPERATOR, TicketFilter};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::TicketView;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::content::LogEntry;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::store::board::Slice;
use concierge_ports::store::search::{Search, SearchOrder};
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Why};

use crate::concierge::{Concierge, days};
use crate::router::listing;
use crate::ticket::{state, view};

const ID_PREFIX: &str = "t-";
const CANDIDATES: usize = 5;
/// How many Tickets are read at first, when the store cannot filter them itself.
const FIRST_READ: u32 = 256;

fn waits_for(ticket: &Ticket, what: &str) -> bool {
    state::awaits(ticket).contains(&what) || what.parse().is_ok_and(|hold| ticket.has(hold))
}

impl Concierge {
    /// The id that starts with these letters, with or without `t-`. If none does, they are returned as they are.
    pub async fn complete_id(&self, written: &str) -> Result<TicketId, Error> {
        let letters = written.strip_prefix(ID_PREFIX).unwrap_or(written);
        if letters.is_empty() {
            return Ok(written.into());
        }
        let query = TicketQuery::IdStartsWith(format!("{ID_PREFIX}{letters}"));
        let found = self.store().tickets(query, CANDIDATES as u32 + 1).await?;
        match &found[..] {
            [] => Ok(written.into()),
            [first, rest @ ..] if rest.is_empty() || first.id.as_str() == written => Ok(first.id.clone()),
            _ => {
                let lines = found.iter().take(CANDIDATES).map(view::line);
                let listed = Vec::from_iter(lines.map(|line| format!("{} ({:?})", line.id, line.title))).join(", ");
                let listed = if found.len() > CANDIDATES { why::tickets_and_more(listed) } else { Why::Quote(listed) };
                Err(Error::Invalid(why::ambiguous_id(format!("{written:?}"), listed)))
            }
        }
    }

    /// Lists the Tickets that pass the filter, newest first.
    pub async fn list_by(&self, filter: TicketFilter) -> Result<Vec<TicketView>, Error> {
        let TicketFilter { status, state: named, words, since, project, waits_for: awaited, slice } = filter;
        let words = listing::words(&words)?;
        let [since, _] = days::span(&*self.ports.clock, since.as_deref(), None)?;
        if project.is_none() && awaited.is_none() && named.is_none() && since.is_none() && words.is_empty() {
            return self.list(status, slice.offset, slice.limit).await;
        }
        let only_needy = awaited.as_deref() == Some(OPERATOR);
        let mut search = Search {
            words,
            statuses: Vec::from_iter(status),
            only_needy,
            project: project.clone(),
            since,
            order: SearchOrder::Newest,
            slice,
            ..Search::default()
        };
        search.hold = awaited.as_ref().filter(|what| what.parse::<Stage>().is_err()).and_then(|what| what.parse().ok());
        // A state, a step and a slot are in no column. Only open Tickets wait for a step or a slot.
        let step = awaited.filter(|_| !only_needy && search.hold.is_none());
        if step.is_some() && status.is_none() {
            search.statuses = vec![Status::Queued, Status::Running];
        }
        let fits = |ticket: &Ticket| {
            named.is_none_or(|named| state::name(ticket) == named)
                && step.as_ref().is_none_or(|what| waits_for(ticket, what))
        };
        let found = if named.is_none() && step.is_none() {
            self.store().search(search).await?.tickets
        } else {
            self.search_where(search, fits).await?
        };
        self.require_known_project(project.as_ref().filter(|_| found.is_empty() && slice.offset == 0)).await?;
        Ok(found.iter().map(|ticket| view::ticket(&self.settings, ticket)).collect())
    }

    /// The search's slice of the Tickets that fit. Each read starts from the newest, so that none is found twice.
    async fn search_where(&self, search: Search, fits: impl Fn(&Ticket) -> bool) -> Result<Vec<Ticket>, Error> {
        let offset = search.slice.offset as usize;
        let wanted = search.slice.limit as usize;
        let mut limit = FIRST_READ;
        loop {
            let read =
                self.store().search(Search { slice: Slice { offset: 0, limit }, ..search.clone() }).await?.tickets;
            let is_all = read.len() < limit as usize;
            let found: Vec<_> = read.into_iter().filter(&fits).skip(offset).take(wanted).collect();
            if is_all || found.len() == wanted {
                return Ok(found);
            }
            limit = limit.saturating_mul(8);
        }
    }

    pub async fn look_at(&self, id: &TicketId) -> Result<TicketView, Error> {
        Ok(view::ticket(&self.settings, &self.ticket(id).await?))
    }

    /// The Ticket's whole log, oldest first.
    pub async fn log_of(&self, id: &TicketId) -> Result<Vec<LogEntry>, Error> {
        Ok(self.store().log(id, u32::MAX).await?)
    }
}
