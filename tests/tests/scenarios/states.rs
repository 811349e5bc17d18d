//! The Router's list, the command line and the panel say the same of each Ticket.

use std::collections::BTreeSet;

use concierge_ports::inbound::commands::{OPERATOR, SLOT, TicketFilter};
use concierge_ports::inbound::panel::Panel;
use concierge_ports::inbound::panel_query::{List, PanelAction, PanelQuery};
use concierge_ports::inbound::tools::{ControlAction, ListQuery, ListedStatus, Tools};
use concierge_ports::inbound::views::state::{CheckState, State};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::settings::Settings;
use concierge_ports::store::board::Slice;
use concierge_tests::{ROUTER, World, session};

use crate::review;

/// The state, what it waits for, the check and the actions.
type Shown = (State, Vec<&'static str>, Option<CheckState>, String);

fn names(actions: &[PanelAction]) -> String {
    Vec::from_iter(actions.iter().map(<&str>::from)).join(" ")
}

async fn in_the_routers_list(world: &World, id: &TicketId) -> Shown {
    let listed = world.core.list_tickets(&session(ROUTER), ListQuery::default()).await.unwrap();
    let row = listed.tickets.into_iter().find(|row| row.id == *id).unwrap();
    (row.state, row.waits_for, row.check, row.actions)
}

async fn on_the_command_line(world: &World, id: &TicketId) -> Shown {
    let view = world.core.detail(id).await.unwrap().ticket;
    (view.state, view.awaits, view.check, names(&view.actions))
}

async fn in_the_panel(world: &World, id: &TicketId) -> Shown {
    let view = world.core.view(PanelQuery::default()).await.unwrap();
    let row = view.tickets.into_iter().find(|row| row.id == *id).unwrap();
    // The page has words for each hold, for each step and for a slot, so its row keeps the three apart.
    let mut waits = Vec::from_iter(row.held_by.iter().map(<&'static str>::from));
    waits.extend(row.waits_for.map(<&'static str>::from));
    waits.extend((row.state == State::Queued).then_some(SLOT));
    (row.state, waits, row.check, names(&row.possible))
}

async fn assert_all_find_as_needy(world: &World, held: TicketId, ready: TicketId) {
    let status = world.core.situation().await.unwrap().attention;
    let in_status = Vec::from_iter(status.iter().map(|line| &line.id));
    assert_eq!(in_status, [&held, &ready], "a waiting result comes last, although it is newer");
    let needy = BTreeSet::from([held, ready]);

    let query = ListQuery { status: Some(ListedStatus::NeedsOperator), ..ListQuery::default() };
    let listed = world.core.list_tickets(&session(ROUTER), query).await.unwrap();
    assert_eq!(listed.totals.needs_operator, 2);
    assert_eq!(BTreeSet::from_iter(listed.tickets.into_iter().map(|row| row.id)), needy);

    let slice = Slice { offset: 0, limit: 9 };
    let filter = TicketFilter { waits_for: Some(OPERATOR.into()), slice, ..TicketFilter::default() };
    let found = world.core.list_by(filter).await.unwrap();
    assert_eq!(BTreeSet::from_iter(found.into_iter().map(|view| view.id)), needy);

    let panel = world.core.view(PanelQuery { list: Some(List::Attention), ..PanelQuery::default() }).await.unwrap();
    assert_eq!(panel.kpi.needs_attention, 2);
    assert_eq!(BTreeSet::from_iter(panel.tickets.into_iter().map(|row| row.id)), needy);
}

#[tokio::test]
async fn every_reader_gives_the_same_state_and_finds_the_waiting_result() {
    let world = World::with(Settings { concurrency: 1, ..review::settings() }).await;
    let held = Box::pin(review::disputed(&world, "tool")).await;
    let ready = world.open(&session(ROUTER), review::on("plain", "Varnish")).await;
    review::claim(&world, &ready, "varnished").await;
    let working = world.file("Sweep").await;
    let queued = world.file("Count").await;
    let paused = world.file("Draw").await;
    world.control(&session(ROUTER), ControlAction::Pause, Some(&paused)).await.unwrap();

    let passed = Some(CheckState::Passed);
    for (id, state, waits, check, actions) in [
        (&held, State::Held, vec!["review"], passed, "accept answer resume pause cancel"),
        (&ready, State::ReadyToLand, vec![], passed, "land revise discard"),
        (&working, State::Working, vec![], None, "answer pause cancel"),
        (&queued, State::Queued, vec!["slot"], None, "answer pause cancel"),
        (&paused, State::Held, vec!["paused"], None, "answer resume cancel"),
    ] {
        let expected: Shown = (state, waits, check, actions.into());
        assert_eq!(in_the_routers_list(&world, id).await, expected);
        assert_eq!(on_the_command_line(&world, id).await, expected);
        assert_eq!(in_the_panel(&world, id).await, expected);
    }
    assert_all_find_as_needy(&world, held, ready).await;
}
