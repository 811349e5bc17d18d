//! Each KPI equals its list, and both equal a count by the calendar, in any range, zone and change of the clocks.

use std::collections::BTreeSet;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::panel::Panel;
use concierge_ports::inbound::panel_query::{List, PanelQuery, Range};
use concierge_ports::inbound::tools::ControlAction;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::traits::{TicketQuery, TicketStore};
use concierge_ports::why::Why;
use concierge_tests::World;
use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60;

/// A zone's rule, and an instant at which its clocks change.
const ZONES: [(&str, &str); 9] = [
    ("UTC0", "2027-01-01T00:00Z"),
    ("<+0545>-5:45", "2027-02-28T18:15Z"),
    ("<+14>-14", "2027-06-30T10:00Z"),
    ("EST5EDT,M3.2.0,M11.1.0", "2027-03-14T07:00Z"),
    ("EST5EDT,M3.2.0,M11.1.0", "2027-11-07T06:00Z"),
    // By half an hour.
    ("<+1030>-10:30<+11>-11,M10.1.0,M4.1.0", "2027-10-02T15:30Z"),
    // A day with no midnight, and one with two.
    ("CST5CDT,M3.2.0/0,M11.1.0/1", "2027-03-14T05:00Z"),
    ("CST5CDT,M3.2.0/0,M11.1.0/1", "2027-11-07T05:00Z"),
    // A day with no last hour.
    ("<-02>2<-01>,M3.5.0/-1,M10.5.0/0", "2027-03-28T01:00Z"),
];

/// Minutes from the change: anywhere, or close to it or to a whole number of days from it.
fn minutes(days: std::ops::Range<i64>) -> impl Strategy<Value = i64> + Clone {
    let near = (days.clone(), -16i64..16, -1i64..2).prop_map(|(day, quarter, off)| day * DAY + quarter * 15 + off);
    prop_oneof![days.start * DAY..days.end * DAY, near]
}

/// Files a Ticket, or moves one on, through the use cases.
async fn live(world: &World, step: usize, what: u8, which: usize) {
    let tickets = world.store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX).await.unwrap();
    let pick =
        |status| tickets.iter().filter(|ticket| ticket.status() == status).cycle().nth(which).map(|ticket| &ticket.id);
    let control = async |action, id| world.control(&Caller::Operator, action, Some(id)).await.map(drop).unwrap();
    match (what, pick(Status::Running), pick(Status::Queued), pick(Status::Failed)) {
        (0 | 1, Some(id), ..) => drop(world.report(id, ReportState::Done, "Done").await),
        (2 | 3, Some(id), ..) => drop(world.report(id, ReportState::Failed, "No").await),
        (4, Some(id), ..) => drop(world.report(id, ReportState::Blocked, "Which?").await),
        (5, _, Some(id), _) => control(ControlAction::Cancel, id).await,
        (6, .., Some(id)) => control(ControlAction::Dismiss, id).await,
        (7, .., Some(id)) => drop(world.reopen(&Caller::Operator, id).await),
        (8, ..) => drop(world.file(&format!("smoke {step}")).await),
        _ => drop(world.file(&format!("job {step}")).await),
    }
}

async fn every_page(world: &World, range: Range, list: List) -> Vec<TicketId> {
    let mut ids = Vec::new();
    for page in 1.. {
        let query = PanelQuery { range, list: Some(list), page, page_size: Some(7), ..PanelQuery::default() };
        let view = world.core.view(query).await.unwrap();
        ids.extend(view.tickets.into_iter().map(|row| row.id));
        if page >= view.page.pages {
            assert_eq!(ids.len() as u64, view.page.total);
            break;
        }
    }
    ids
}

async fn check(world: &World, zone: &TimeZone) {
    let now = world.clock.now();
    let date = |at: Timestamp| at.in_zone(zone.clone()).date();
    let tickets = world.store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX).await.unwrap();
    let ids = |keep: &dyn Fn(&Ticket) -> bool| -> Vec<_> {
        tickets.iter().filter(|ticket| !ticket.test && keep(ticket)).map(|ticket| ticket.id.clone()).collect()
    };
    let ended = |status, day| ids(&|ticket| ticket.status() == status && ticket.ended_at().map(date) == Some(day));
    for range in [Range::Today, Range::Week, Range::All] {
        let is_in = |ticket: &Ticket| match range {
            Range::Today => date(ticket.updated_at) == date(now),
            Range::Week => now.0 - ticket.updated_at.0 <= 7 * DAY * MINUTE,
            Range::All => true,
        };
        let view = world.core.view(PanelQuery { range, ..PanelQuery::default() }).await.unwrap();
        let tests = tickets.iter().filter(|ticket| ticket.test && is_in(ticket)).map(|ticket| ticket.id.clone());
        let needy = tickets.iter().filter(|ticket| is_in(ticket) && ticket.needs.is_some());
        for (list, figure, expected) in [
            (List::Attention, view.kpi.needs_attention, needy.map(|ticket| ticket.id.clone()).collect()),
            (List::Queued, view.kpi.queued, ids(&|ticket| is_in(ticket) && ticket.status() == Status::Queued)),
            (List::DoneToday, view.kpi.done_today, ended(Status::Done, date(now))),
            (List::FailedToday, view.kpi.failed_today, ended(Status::Failed, date(now))),
            (List::All, view.counts.all, ids(&is_in)),
            (List::Test, view.counts.test, tests.collect()),
        ] {
            assert_eq!(
                (figure, every_page(world, range, list).await),
                (expected.len() as u64, expected),
                "{list} in {range}"
            );
        }
        let running = tickets.iter().filter(|ticket| ticket.status() == Status::Running).map(|ticket| &ticket.id);
        assert_eq!(view.workers.iter().map(|row| &row.id).collect::<BTreeSet<_>>(), running.collect());
        assert_eq!(view.kpi.running, view.workers.len() as u64);
        let backlog = world.core.deliveries(None, u32::MAX).await.unwrap();
        let unsent = backlog
            .iter()
            .filter(|message| message.state != concierge_ports::records::channel::OutboundState::Sent)
            .count();
        assert_eq!(
            (view.kpi.delivery_backlog, view.channels.pending.len() + view.channels.dropped.len()),
            (unsent as u64, unsent)
        );
        assert_eq!(view.charts.status.iter().map(|share| share.value).sum::<u64>(), view.counts.all);

        let days = std::iter::successors(Some(date(now)), |day| day.yesterday().ok());
        for (shown, day) in view.charts.flow.days.iter().rev().zip(days) {
            let created = ids(&|ticket| date(ticket.created_at) == day);
            let expected = [created, ended(Status::Done, day), ended(Status::Failed, day)].map(|ids| ids.len() as u64);
            assert_eq!([shown.created, shown.completed, shown.failed], expected, "{day}");
            assert_eq!(shown.label, format!("{}/{}", day.month(), day.day()));
        }
        assert_eq!(view.charts.flow.days.len(), 7);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 20, ..Default::default() })]

    #[test]
    fn each_kpi_equals_its_list(mut steps in prop::collection::vec((minutes(-8..3), 0u8..14, 0usize..5), 20..50), later in minutes(3..7)) {
        // These are the moments at which to look.
        steps.extend([0, 20 * 60, later, -DAY + 30].map(|minute| (minute, u8::MAX, 0)));
        steps.sort();
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            for (rule, change) in ZONES {
                let (zone, change) = (TimeZone::posix(rule).unwrap(), change.parse::<jiff::Timestamp>().unwrap());
                let world = World::with(Settings { concurrency: 2, ..Settings::default() }).await;
                world.clock.move_to(zone.clone());
                world.add_source("chat", "team", &["ann"]).await;
                world.chat.far().failures.insert("team".into(), concierge_ports::records::channel::SendFailure::Gone(Why::quote("HTTP 410")));
                for (step, (minute, what, which)) in steps.iter().copied().enumerate() {
                    world.clock.set(Timestamp(change.as_millisecond() + minute * MINUTE));
                    match what {
                        u8::MAX => check(&world, &zone).await,
                        9 => drop(world.post("team", concierge_tests::mention(&step.to_string(), &format!("ops:{step}"), "ann", "Do it")).await),
                        _ => live(&world, step, what, which).await,
                    }
                }
            }
        });
    }
}
