//! Schedules. The clock starts on Thursday, 1 July 2027, at 01:00 UTC.

mod orders;
mod runs;
mod times;

use concierge_ports::inbound::tools::NewReport;
use concierge_ports::inbound::views::schedules::ScheduleView;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_tests::{ROUTER, World, session};

/// With the schedule `hourly`, which the Router has added.
async fn hourly() -> World {
    let world = World::new().await;
    world.add_schedule(&session(ROUTER), "hourly", "0 * * * *").await;
    world
}

async fn only<S>(world: &World<S>) -> ScheduleView {
    let [only] = world.core.schedules().await.unwrap().try_into().unwrap();
    only
}

/// Goes to the schedule's next time, and returns the run that this opens.
async fn next_run<S>(world: &World<S>) -> TicketId {
    let before = world.runs().await.len();
    world.clock.set(only(world).await.next_at.unwrap());
    world.settle().await;
    let mut runs = world.runs().await;
    assert_eq!(runs.len(), before + 1, "at {}", world.clock.now().iso());
    runs.pop().unwrap()
}

async fn end_quietly<S>(world: &World<S>, ticket: &TicketId, state: ReportState) {
    world.worker(ticket, |session| session.step());
    let (ticket_id, summary) = (ticket.clone(), "All is well".into());
    world.submit(NewReport { ticket_id, state, summary, quiet: true, ..NewReport::default() }).await.unwrap();
}
