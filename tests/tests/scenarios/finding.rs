//! How the command line finds Tickets.

use concierge_ports::inbound::commands::TicketFilter;
use concierge_ports::inbound::tools::{Ask, ControlAction};
use concierge_ports::inbound::views::state::State;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Status;
use concierge_ports::store::board::Slice;
use concierge_tests::{ROUTER, World, session};

#[tokio::test]
async fn a_prefix_names_a_ticket_only_if_it_fits_no_other() {
    let world = World::new().await;
    let mut ids = vec![world.file("Job").await];
    for nothing in ["", "t", "t-", "%", "provider:local"] {
        assert_eq!(world.core.complete_id(nothing).await.unwrap().as_str(), nothing);
    }
    // There are only sixteen first letters.
    for number in 0..16 {
        ids.push(world.file(&format!("Job {number}")).await);
    }
    let letters = |id: &str, count| id.chars().skip(2).take(count).collect::<String>();
    for id in &ids {
        for written in [id.to_string(), letters(id.as_str(), 6), format!("t-{}", letters(id.as_str(), 6))] {
            assert_eq!(world.core.complete_id(&written).await.unwrap(), *id);
        }
    }
    ids.sort();
    let pair = ids.windows(2).find(|pair| letters(pair[0].as_str(), 1) == letters(pair[1].as_str(), 1)).unwrap();
    let error = world.core.complete_id(&letters(pair[0].as_str(), 1)).await.unwrap_err().to_string();
    assert!(error.starts_with("several Tickets") && pair.iter().all(|id| error.contains(id.as_str())), "{error}");
}

#[tokio::test]
async fn tickets_are_listed_by_project_and_by_what_they_wait_for() {
    let projects = [("site".into(), Project::default())].into();
    let world = World::with(Settings { projects, concurrency: 1, ..Settings::default() }).await;
    let asking = world.file("Asks").await;
    world.report(&asking, ReportState::Blocked, "Red\nor blue?").await.unwrap();
    let failed = world.file("Fails").await;
    world.report(&failed, ReportState::Failed, "No ladder").await.unwrap();
    let reviewed = world.open(&session(ROUTER), Ask { text: "Reviewed".into(), review: true, ..Ask::default() }).await;
    world.report(&reviewed, ReportState::Done, "Done").await.unwrap();
    world.file("Queued").await;
    let on_site = |text: &str| Ask { text: text.into(), project: Some("site".into()), ..Ask::default() };
    world.open(&session(ROUTER), on_site("Site")).await;
    let paused = world.open(&session(ROUTER), on_site("Paused")).await;
    world.control(&session(ROUTER), ControlAction::Pause, Some(&paused)).await.unwrap();

    let all = || TicketFilter { slice: Slice { offset: 0, limit: 9 }, ..TicketFilter::default() };
    let waiting = |what: &str| TicketFilter { waits_for: Some(what.into()), ..all() };
    for (filter, expected) in [
        (waiting("you"), "Fails Asks"),
        (TicketFilter { status: Some(Status::Failed), ..waiting("you") }, "Fails"),
        (waiting("answer"), "Asks"),
        (TicketFilter { words: "LADDER no".into(), since: Some("today".into()), ..all() }, "Fails"),
        (TicketFilter { since: Some("2999-01-01".into()), ..all() }, ""),
        (TicketFilter { state: Some(State::Held), ..all() }, "Paused Asks"),
        (TicketFilter { state: Some(State::Held), slice: Slice { offset: 1, limit: 1 }, ..all() }, "Asks"),
        (waiting("review"), "Reviewed"),
        (waiting("slot"), "Site Queued"),
        (TicketFilter { slice: Slice { offset: 1, limit: 1 }, ..waiting("slot") }, "Queued"),
        (TicketFilter { project: Some("site".into()), ..waiting("slot") }, "Site"),
        (TicketFilter { project: Some("site".into()), ..all() }, "Paused Site"),
    ] {
        let found = world.core.list_by(filter).await.unwrap();
        assert_eq!(Vec::from_iter(found.into_iter().map(|ticket| ticket.title)).join(" "), expected);
    }
    let mistyped = world.core.list_by(TicketFilter { project: Some("sight".into()), ..all() }).await;
    assert!(mistyped.unwrap_err().to_string().contains(r#"["site"]"#));
    let questions = world.core.situation().await.unwrap().questions;
    assert_eq!(
        Vec::from_iter(questions.into_iter().map(|it| (it.ticket, it.text))),
        [(asking, "Red\nor blue?".into())]
    );
}
