//! An action from the panel takes effect once, and its undo takes back nothing else.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::panel::Panel;
use concierge_ports::inbound::panel_query::{Act, PanelQuery, Receipt, Undo};
use concierge_ports::inbound::tools::{Ask, ControlAction};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_tests::{ROUTER, World, session};
use serde_json::json;

async fn acting_world() -> World {
    World::with(Settings { panel_actions: true, ..Settings::default() }).await
}

async fn act(world: &World, action: &str, id: Option<&TicketId>) -> Option<Undo> {
    let act: Act = serde_json::from_value(json!({"action": action, "id": id})).unwrap();
    let undo = world.core.act(act).await.unwrap();
    world.settle().await;
    undo
}

#[tokio::test]
async fn a_key_files_one_ticket_also_after_a_restart() {
    let mut world = acting_world().await;
    let ask = Ask { text: "Write a poem".into(), ..Ask::default() };
    assert_eq!(world.core.receipt("one").await.unwrap(), None);
    let filed = world.core.for_key("one").file(ask.clone()).await.unwrap();
    world.restart().await;
    assert_eq!(world.core.receipt("one").await.unwrap(), Some(Receipt { filed: Some(filed.clone()) }));
    assert!(world.core.for_key("one").file(ask.clone()).await.is_err());
    assert_ne!(world.core.for_key("two").file(ask).await.unwrap(), filed);
    assert_eq!(world.core.view(PanelQuery::default()).await.unwrap().counts.ever, 2);
}

#[tokio::test]
async fn undoing_a_pause_of_all_work_leaves_earlier_pauses_and_times() {
    let world = acting_world().await;
    let [paused, running] = [world.file("a").await, world.file("b").await];
    let ask = Ask { text: "c".into(), not_before: Some("2h".into()), ..Ask::default() };
    let later = world.open(&session(ROUTER), ask).await;
    let of_one = act(&world, "pause", Some(&paused)).await.unwrap();
    let of_all = act(&world, "pause", None).await.unwrap();
    let meanwhile = world.file("d").await;
    assert!(!world.core.can_undo(of_one).await.unwrap());

    world.core.undo(of_all.clone()).await.unwrap();
    world.settle().await;
    for (id, state) in [(paused, "paused"), (running, "running"), (later, "not_before"), (meanwhile, "running")] {
        assert_eq!(world.state(&id).await, state);
    }
    assert!(world.core.undo(of_all).await.is_err());
}

#[tokio::test]
async fn a_stale_undo_starts_nothing() {
    let world = acting_world().await;
    let ask = Ask { text: "a".into(), not_before: Some("2h".into()), ..Ask::default() };
    let later = world.open(&session(ROUTER), ask).await;
    let undo = act(&world, "pause", Some(&later)).await.unwrap();
    world.control(&Caller::Operator, ControlAction::Resume, Some(&later)).await.unwrap();
    assert!(world.core.undo(undo).await.is_err());
    assert_eq!(world.state(&later).await, "not_before");
}

#[tokio::test]
async fn a_dismissal_can_be_undone_until_the_failure_is_reopened() {
    let world = acting_world().await;
    let failed = world.file("a").await;
    world.report(&failed, ReportState::Failed, "No").await.unwrap();
    let undo = act(&world, "dismiss", Some(&failed)).await.unwrap();
    assert_eq!(act(&world, "dismiss", Some(&failed)).await, None);
    assert_eq!(world.core.waiting_count().await.unwrap(), 0);
    world.core.undo(undo).await.unwrap();
    assert_eq!(world.core.waiting_count().await.unwrap(), 1);

    let undo = act(&world, "dismiss", Some(&failed)).await.unwrap();
    world.reopen(&Caller::Operator, &failed).await.unwrap();
    assert!(!world.core.can_undo(undo).await.unwrap());
}
