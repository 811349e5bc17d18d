//! `after`, `priority`, and which Ticket an ask joins.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Reason;
use concierge_ports::inbound::tools::ControlAction::{Cancel, Resume};
use concierge_ports::inbound::tools::{Ask, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Need, Priority};
use concierge_tests::{ROUTER, World, session, unattended, worker};
use serde_json::json;

use super::{claim, file, head, on, world};
use crate::{reason, seconds};

fn after(earlier: &[&TicketId]) -> Ask {
    Ask { text: "Then this".into(), after: earlier.iter().map(|id| (*id).clone()).collect(), ..Ask::default() }
}

/// The Tickets about which the Router was asked.
async fn questions(world: &World) -> Vec<TicketId> {
    let heard = world.heard(ROUTER).await.into_iter().filter(|notice| notice["kind"] == "dependency_failed");
    heard.map(|notice| notice["after"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn a_ticket_waits_for_all_that_it_comes_after_and_gets_their_results() {
    let world = world(3).await;
    let [floor, walls] = [file(&world, on("tool", "Floor")).await, file(&world, on("tool", "Walls")).await];
    let survey = world.file("Survey").await;
    let roof = file(&world, after(&[&floor, &walls, &survey])).await;
    claim(&world, &walls, "walls").await;
    world.report(&survey, ReportState::Done, &"Level. ".repeat(1000)).await.unwrap();
    assert_eq!(world.state(&roof).await, "dependency");
    claim(&world, &floor, "floor").await;

    let brief = world.brief(&roof);
    assert_eq!(head(&world, &roof), "floor");
    assert_eq!(brief["project"]["branches_to_merge"], json!([format!("concierge/{walls}")]));
    let report = world.read(&worker(&roof), brief["after"][2]["read"].as_str().unwrap()).await.unwrap();
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(world.read(&worker(&roof), report["read"].as_str().unwrap()).await.unwrap().len(), 7000);

    let late = file(&world, after(&[&walls])).await;
    assert_eq!(head(&world, &late), "walls");
    assert!(matches!(world.route(&session(ROUTER), after(&[&"t-none".into()])).await, Routed::UnknownTicket { .. }));
}

#[tokio::test]
async fn the_filer_is_asked_once_about_each_that_does_not_get_done() {
    let world = world(3).await;
    let [failing, cancelled, fine] = [world.file("One").await, world.file("Two").await, world.file("Three").await];
    let waiting = file(&world, after(&[&failing, &cancelled, &fine])).await;
    world.report(&failing, ReportState::Failed, "No").await.unwrap();
    assert_eq!(questions(&world).await, std::slice::from_ref(&failing));
    world.control(&Caller::Operator, Cancel, Some(&cancelled)).await.unwrap();
    assert_eq!(questions(&world).await, [failing, cancelled]);
    assert_eq!(world.ticket(&waiting).await.needs, Some(Need::Dependency));

    assert_eq!(reason(world.control(&unattended(ROUTER), Resume, Some(&waiting)).await), Reason::OperatorNeeded);
    world.control(&session(ROUTER), Resume, Some(&waiting)).await.unwrap();
    assert_eq!((world.state(&waiting).await, world.ticket(&waiting).await.needs), ("dependency".into(), None));
    world.report(&fine, ReportState::Done, "Yes").await.unwrap();
    assert_eq!(world.brief(&waiting)["after"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_reopen_of_either_is_followed_also_across_a_restart() {
    let mut world = world(3).await;
    let first = file(&world, on("tool", "Floor")).await;
    let waiting = file(&world, after(&[&first])).await;
    world.report(&first, ReportState::Failed, "No").await.unwrap();
    let again = world.reopen(&session(ROUTER), &first).await.unwrap();
    assert_eq!(world.ticket(&waiting).await.needs, None);

    world.control(&Caller::Operator, Cancel, Some(&waiting)).await.unwrap();
    let waiting = world.reopen(&session(ROUTER), &waiting).await.unwrap();
    world.restart().await;
    assert_eq!(world.state(&waiting).await, "dependency");
    claim(&world, &again, "floor").await;
    assert_eq!(head(&world, &waiting), "floor");
    assert_eq!(world.brief(&waiting)["after"][0]["ticket_id"], again.as_str());
}

#[tokio::test]
async fn the_queue_goes_by_priority_and_then_by_age() {
    use Priority::{High, Low, Normal};
    let world = world(1).await;
    let mut tickets = Vec::new();
    for (number, priority) in [Low, Low, Normal, High, Normal, High, Low].into_iter().enumerate() {
        tickets.push(
            file(&world, Ask { text: format!("Job {number}"), priority: Some(priority), ..Ask::default() }).await,
        );
        world.pass(seconds(1)).await;
    }
    let hurry =
        Ask { text: "Hurry".into(), ticket_id: tickets.last().cloned(), priority: Some(High), ..Ask::default() };
    world.core.ask(&session(ROUTER), hurry).await.unwrap();
    for number in [0, 3, 5, 6, 2, 4, 1] {
        assert_eq!(world.state(&tickets[number]).await, "running", "job {number}");
        world.report(&tickets[number], ReportState::Done, "Done").await.unwrap();
    }
}

#[tokio::test]
async fn an_artefact_joins_only_within_one_project() {
    let world = world(3).await;
    let text = "Mend #12";
    let [site, tool] = [file(&world, on("site", text)).await, file(&world, on("tool", text)).await];
    let outside = world.file(text).await;
    for (project, expected) in [(Some("SITE"), site), (Some("tool"), tool), (None, outside)] {
        let ask = Ask { text: "Test #12 too".into(), project: project.map(Into::into), ..Ask::default() };
        let routed = world.route(&session(ROUTER), ask).await;
        assert!(matches!(&routed, Routed::Thread { ticket_id, .. } if *ticket_id == expected), "{routed:?}");
    }
}
