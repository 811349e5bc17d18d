//! Which Tickets each list has. A KPI is its list's length, by this one definition.

use std::time::Duration;

use concierge_ports::inbound::panel_query::{List, PanelQuery, Range};
use concierge_ports::inbound::views::panel::page::{Charts, Counts, Flow, FlowDay, Kpi, Share};
use concierge_ports::inbound::views::panel::paging::Paging;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::assessment::Verdict;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::{Day, Timestamp};
use concierge_ports::store::board::{Board, BoardQuery, Census, Listing, Moment, Order, Slice, TicketClass, Window};

const FLOW_DAYS: usize = 7;
const PAGE_SIZE: u32 = 50;
const LARGEST_PAGE: u32 = 500;
const DELIVERY_PAGE_SIZE: u32 = 100;
const ATTENTION_LISTED: u32 = 50;

fn has(list: List, TicketClass { test, status, needy }: TicketClass) -> bool {
    match list {
        List::Test => test,
        List::Attention => needy,
        _ if test => false,
        List::All => true,
        List::Queued => status == Status::Queued,
        List::DoneToday => status == Status::Done,
        List::FailedToday => status == Status::Failed,
    }
}

/// The lists that do not depend on the time of day.
pub fn containing(ticket: &Ticket) -> Vec<List> {
    let class = TicketClass { test: ticket.test, status: ticket.status(), needy: ticket.needs.is_some() };
    [List::Attention, List::All, List::Test].into_iter().filter(|list| has(*list, class)).collect()
}

pub fn bucket(status: Status) -> &'static str {
    if status == Status::Done { "completed" } else { status.into() }
}

/// The classes of Ticket in a list. A search also finds the tests that the list leaves out.
fn classes(list: Option<List>, is_searched: bool) -> Vec<TicketClass> {
    let is_in = |list, class| has(list, class) || is_searched && has(list, TicketClass { test: false, ..class });
    TicketClass::all().filter(|class| list.is_none_or(|list| is_in(list, *class))).collect()
}

fn count(census: &Census, counts: impl Fn(TicketClass) -> bool) -> u64 {
    census.iter().filter(|(class, _)| counts(**class)).map(|(_, count)| count).sum()
}

/// Asks for the counts of all Tickets, and for no list.
pub fn census_query() -> BoardQuery {
    BoardQuery { windows: vec![Window::EVER], ..BoardQuery::default() }
}

/// How many Tickets need the operator, by the answer to [`census_query`].
pub fn needy_in(board: &Board) -> u64 {
    board.censuses.first().map_or(0, |census| count(census, |class| has(List::Attention, class)))
}

fn during(moment: Moment, day: Day) -> Window {
    Window { moment, from: day.start, until: day.end }
}

fn slice(page: u32, size: u32) -> Slice {
    Slice { offset: page.saturating_sub(1).saturating_mul(size), limit: size }
}

fn paging(Slice { offset, limit }: Slice, longest: u64, total: u64) -> Paging {
    let pages = u32::try_from(longest.div_ceil(limit.into())).unwrap_or(u32::MAX);
    Paging { number: (offset / limit).saturating_add(1), pages: pages.max(1), total }
}

/// One request to the store, and how to read its answer.
pub struct Plan {
    pub query: BoardQuery,
    pub today: Day,
    range: Window,
    days: Vec<(String, Day)>,
}

impl Plan {
    /// The listings are the page that was asked for, and the latest Tickets that need attention.
    pub fn new(clock: &dyn Clock, now: Timestamp, asked: &PanelQuery) -> Self {
        let today = clock.day_of(now);
        let earlier = |day: &Day| Some(clock.day_of(day.start - Duration::from_millis(1)));
        let mut days: Vec<_> = std::iter::successors(Some(today), earlier).take(FLOW_DAYS).collect();
        days.reverse();
        let range = match asked.range {
            Range::Today => Window::touched_since(today.start),
            Range::Week => Window::touched_since(now - Duration::from_hours(168)),
            Range::All => Window::EVER,
        };
        let search = Some(asked.search.trim().to_owned()).filter(|search| !search.is_empty());
        let page = Listing {
            classes: classes(asked.list, search.is_some()),
            // What ended today is in every range.
            window: match asked.list {
                Some(List::DoneToday | List::FailedToday) => during(Moment::Ended, today),
                _ => range,
            },
            search,
            order: Order::Created,
            slice: slice(asked.page, asked.page_size.unwrap_or(PAGE_SIZE).clamp(1, LARGEST_PAGE)),
        };
        let classes = classes(Some(List::Attention), false);
        let latest = slice(1, ATTENTION_LISTED);
        let attention = Listing { classes, window: range, search: None, order: Order::Moment, slice: latest };
        let daily = days.iter().flat_map(|day| [during(Moment::Created, *day), during(Moment::Ended, *day)]);
        let query = BoardQuery {
            windows: [Window::EVER, range].into_iter().chain(daily).collect(),
            listings: vec![page, attention],
            backlog: slice(asked.delivery_page, DELIVERY_PAGE_SIZE),
            decisions_from: Some(range.from),
        };
        Self { query, today, range, days: days.into_iter().map(|day| (clock.month_and_day(day.start), day)).collect() }
    }

    pub fn first_day(&self) -> Day {
        self.days.first().map_or(self.today, |(_, day)| *day)
    }

    fn count(&self, board: &Board, window: Window, counts: impl Fn(TicketClass) -> bool) -> u64 {
        let mut answers = self.query.windows.iter().zip(&board.censuses);
        answers.find(|(asked, _)| **asked == window).map_or(0, |(_, census)| count(census, counts))
    }

    fn length(&self, board: &Board, window: Window, list: List) -> u64 {
        self.count(board, window, |class| has(list, class))
    }

    pub fn kpi(&self, board: &Board, slot_limit: u32) -> Kpi {
        let ended_today = during(Moment::Ended, self.today);
        Kpi {
            needs_attention: self.length(board, self.range, List::Attention),
            running: board.slots.len() as u64,
            slot_limit,
            queued: self.length(board, self.range, List::Queued),
            done_today: self.length(board, ended_today, List::DoneToday),
            failed_today: self.length(board, ended_today, List::FailedToday),
            delivery_backlog: board.pending.total + board.dropped.total,
        }
    }

    pub fn counts(&self, board: &Board) -> Counts {
        let [ever, in_range] = [Window::EVER, self.range].map(|window| self.length(board, window, List::Attention));
        Counts {
            all: self.length(board, self.range, List::All),
            test: self.length(board, self.range, List::Test),
            test_attention: self.count(board, self.range, |class| class.test && class.needy),
            earlier_attention: ever.saturating_sub(in_range),
            ever: self.count(board, Window::EVER, |_| true),
        }
    }

    pub fn charts(&self, board: &Board) -> Charts {
        let days = self.days.iter().map(|(label, day)| FlowDay {
            label: label.clone(),
            created: self.length(board, during(Moment::Created, *day), List::All),
            completed: self.length(board, during(Moment::Ended, *day), List::DoneToday),
            failed: self.length(board, during(Moment::Ended, *day), List::FailedToday),
        });
        let status = [Status::Queued, Status::Running, Status::Done, Status::Failed, Status::Cancelled].map(|status| {
            let value = self.count(board, self.range, |class| has(List::All, class) && class.status == status);
            Share { key: bucket(status), value }
        });
        let verdicts =
            [Some(Verdict::Accept), Some(Verdict::Ignore), Some(Verdict::NeedContext), None].map(|verdict| {
                let value = board.verdicts.get(&verdict).copied().unwrap_or(0);
                Share { key: verdict.map_or("deferred", Into::into), value }
            });
        // The JavaScript plugin had the first four, and a reader of those finds no other until it occurs.
        let status = status.into_iter().filter(|share| share.key != "cancelled" || share.value > 0).collect();
        Charts { flow: Flow { days: days.collect() }, status, verdicts: verdicts.into() }
    }

    pub fn page(&self, board: &Board) -> Paging {
        paging(self.query.listings[0].slice, board.lists[0].total, board.lists[0].total)
    }

    pub fn delivery_page(&self, Board { pending, dropped, .. }: &Board) -> Paging {
        paging(self.query.backlog, pending.total.max(dropped.total), pending.total + dropped.total)
    }
}
